"""The Windows and macOS loaders."""

from support.workspace import CALLS, WORK, Workspace

EXPORTED = "__declspec(dllexport) " + WORK


class Windows(Workspace):
    def setUp(self):
        super().setUp()
        self.windows("work.dll", EXPORTED)
        self.windows("app.exe", CALLS, "work.lib")

    def test_names_match_in_any_case(self):
        self.sh("mv work.dll WORK.DLL")
        self.assert_clean("app.exe")

    def test_search_order(self):
        self.sh("mkdir path; mv work.dll path")
        self.assert_finds("app.exe", "missing-library", "work.dll was not found")
        self.assert_clean("app.exe --library-path path")
        self.windows("work.dll", EXPORTED.replace("work", "other"))
        self.assert_finds("app.exe --library-path path", "missing-symbol", "the program's folder", "path/work.dll")
        self.windows("work.dll", EXPORTED, arch="i686")
        self.assert_clean("app.exe --library-path path")
        self.assert_finds("app.exe", "arch-conflict", "0xc000007b")

    def test_system_libraries_and_api_sets(self):
        for name in ("KERNEL32", "api-ms-win-core-x-l1-1-0", "nvcuda", "VCRUNTIME140"):
            self.windows(f"build/{name}.dll", EXPORTED)
            self.windows("app.exe", CALLS, f"build/{name}.lib")
            self.assert_clean("app.exe")
        self.write("root/WINDOWS/system32/empty", "")
        self.assert_finds("app.exe --sysroot root", "missing-library", "VCRUNTIME140.dll")
        self.sh("cp build/VCRUNTIME140.dll root/WINDOWS/system32/vcruntime140.dll")
        self.assert_clean("app.exe --sysroot root")

    def test_ordinals(self):
        self.windows("work.dll", WORK, "/export:work,@7,NONAME")
        self.windows("app.exe", CALLS, "work.lib")
        self.assert_clean("app.exe")
        self.windows("work.dll", WORK, "/export:work,@8,NONAME")
        self.assert_finds("app.exe", "missing-symbol", "#7")

    def test_forwarders(self):
        self.windows("work.dll", "int unused;", "/export:work=inner.work")
        self.assert_finds("app.exe", "missing-symbol", "work")
        self.windows("inner.dll", EXPORTED)
        self.assert_clean("app.exe")

    def test_a_delay_load_is_optional(self):
        self.windows("app.exe", CALLS + "void __delayLoadHelper2(void) {}", "work.lib /delayload:work.dll")
        self.sh("rm work.dll")
        self.assert_finds("app.exe", "missing-library", severity="warning")

    def test_python_does_not_search_path(self):
        self.windows("pkg/ext.pyd", CALLS, "work.lib")
        self.assert_finds("pkg --library-path .", "missing-library", "add_dll_directory")
        self.sh("cp work.dll pkg")
        self.assert_clean("pkg")


class MacOs(Workspace):
    def test_rpath_and_executable_path(self):
        self.mac("lib/libinner.dylib", WORK, "-dylib -install_name @rpath/libinner.dylib")
        self.mac(
            "lib/libouter.dylib",
            "int work(void); int outer(void) { return work(); }",
            "-dylib lib/libinner.dylib -install_name @executable_path/../lib/libouter.dylib",
        )
        self.mac(
            "bin/app",
            CALLS.replace("work", "outer"),
            "lib/libouter.dylib -rpath /usr/lib/swift -rpath @loader_path/../lib",
        )
        self.assert_clean("bin/app")
        self.sh("mv lib/libinner.dylib .")
        self.assert_finds(
            ".", "missing-library", "Library not loaded: @rpath/libinner.dylib", "install_name_tool -add_rpath"
        )

    def test_symbols_are_bound_to_their_library(self):
        self.mac("libw.dylib", WORK, "-dylib -install_name @loader_path/libw.dylib")
        self.mac("app", CALLS, "libw.dylib")
        self.mac("libw.dylib", "int other;", "-dylib -install_name @loader_path/libw.dylib")
        self.assert_finds("app", "missing-symbol", "Symbol not found: work")
        self.mac("libinner.dylib", WORK, "-dylib -install_name @loader_path/libinner.dylib")
        self.mac(
            "libw.dylib", "int other;", "-dylib -install_name @loader_path/libw.dylib -reexport_library libinner.dylib"
        )
        self.assert_clean("app")

    def test_weak_and_system_libraries(self):
        self.mac("libw.dylib", WORK, "-dylib -install_name @loader_path/libw.dylib")
        self.mac("cudart", "int cudaFree;", "-dylib -install_name /usr/local/cuda/lib/libcudart.dylib")
        self.mac("app", CALLS, "-weak_library libw.dylib cudart")
        self.sh("rm libw.dylib; mkdir root")
        self.assert_finds("app", "unchecked", "libcudart.dylib", severity="note")
        self.assert_finds("app --sysroot root", "missing-library", "libcudart.dylib")
        self.sh("mkdir -p root/usr/local/cuda/lib; mv cudart root/usr/local/cuda/lib/libcudart.dylib")
        self.assert_clean("app --sysroot root")
