"""The PE model against Wine's loader."""

import shutil
import unittest

from support.workspace import WORK, Workspace

EXPORTED = "__declspec(dllexport) " + WORK


@unittest.skipUnless(shutil.which("wine"), "no Wine")
class Wine(Workspace):
    def test_same_verdicts(self):
        layouts = {
            "beside": lambda: self.windows("bin/work.dll", EXPORTED),
            "upper case": lambda: self.windows("bin/WORK.DLL", EXPORTED),
            "absent": lambda: None,
            "on PATH": lambda: self.windows("path/work.dll", EXPORTED),
            "32-bit": lambda: self.windows("bin/work.dll", EXPORTED, arch="i686"),
            "32-bit, then PATH": lambda: (
                self.windows("bin/work.dll", EXPORTED, arch="i686"),
                self.windows("path/work.dll", EXPORTED),
            ),
            "no export, then PATH": lambda: (
                self.windows("bin/work.dll", "__declspec(dllexport) int other;"),
                self.windows("path/work.dll", EXPORTED),
            ),
            "forwarded": lambda: (
                self.windows("bin/work.dll", "int x;", "/export:work=inner.work"),
                self.windows("path/inner.dll", EXPORTED),
            ),
            "forwarded to nothing": lambda: self.windows("bin/work.dll", "int x;", "/export:work=inner.work"),
        }
        wine = {
            "WINEPREFIX": str(self.folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEPATH": f"Z:{self.folder}/path",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
        }
        self.addCleanup(self.attempt, "wineserver -k; wineserver -w", **wine)
        self.windows("build/work.dll", EXPORTED)
        self.windows("build/app.exe", "int work(void); int main(void) { return work() + 42; }", "build/work.lib")
        for name, make in layouts.items():
            self.sh("rm -rf bin path; mkdir bin path; cp build/app.exe bin")
            make()
            runs = self.attempt("wine bin/app.exe >/dev/null 2>&1", **wine).returncode == 42
            self.assertEqual(self.report("bin/app.exe --library-path path")["status"], int(not runs), name)
