"""Link verdicts against ld and lld."""

import itertools

from support.workspace import CALLS, WORK, Workspace


class Linkers(Workspace):
    def assert_agree(self, *commands):
        status = self.report(".")["status"]
        for command in commands:
            self.assertEqual(status, int(self.attempt(command).returncode != 0), command)

    def test_elf(self):
        for main, work, packing in itertools.product(
            ["x86_64", "i386"], ["x86_64", "i386", "aarch64"], ["object", "archive", "library"]
        ):
            self.cross("main.o", f"{main}-linux-gnu", CALLS)
            self.cross("work", f"{work}-linux-gnu", WORK)
            self.sh(
                {
                    "object": "true",
                    "archive": "llvm-ar-19 rcs new work; mv new work",
                    "library": "ld.lld-19 -shared work -o new; mv new work",
                }[packing]
            )
            with self.subTest(main=main, work=work, packing=packing):
                self.assert_agree(
                    *(f"{linker} -m elf_{main} -e main main.o work -o /dev/null" for linker in ("ld", "ld.lld-19"))
                )

    def test_coff(self):
        for arch, runtime in itertools.product(["x86_64", "i686"], ["MT_StaticRelease", "MD_DynamicRelease"]):
            self.cross(
                "main.obj",
                "x86_64-pc-windows-msvc",
                f'#pragma detect_mismatch("RuntimeLibrary", "MT_StaticRelease")\n{CALLS}',
            )
            self.cross(
                "work.obj", f"{arch}-pc-windows-msvc", f'#pragma detect_mismatch("RuntimeLibrary", "{runtime}")\n{WORK}'
            )
            self.assert_agree("lld-link-19 /nodefaultlib /entry:main /out:/dev/null main.obj work.obj")

    def test_mach_o(self):
        for arch in ("x86_64", "arm64"):
            self.cross("main.o", "x86_64-apple-macos11", CALLS)
            self.cross("work.o", f"{arch}-apple-macos11", WORK)
            self.assert_agree("ld64.lld-19 -arch x86_64 -platform_version macos 11.0 11.0 main.o work.o -o /dev/null")
