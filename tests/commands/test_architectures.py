"""pointer-width and arch-conflict."""

from support.device_code import container, entry, ptx
from support.workspace import CALLS, MAIN, ORIGIN, WORK, Workspace


class PointerWidth(Workspace):
    def test_against_a_stated_host(self):
        self.write("k.ptx", ptx(20, "3.1", 64).replace(b"\n", b"\r\n"))
        self.assert_finds("k.ptx --host i386-windows", "pointer-width", "nvcc -m 32 -ptx", "64-bit", "32-bit")
        self.assert_clean("k.ptx --host x86_64-apple-darwin10")
        self.assert_clean("k.ptx")

    def test_the_truth_where_32_bit_is_gone(self):
        self.write("k.ptx", ptx(80, "8.8"))
        self.assertIn("64-bit host", self.assert_finds("k.ptx --host i686-pc-linux-gnu", "pointer-width")["fixes"][0])
        self.write("k.ptx", ptx(80, "7.8", 32))
        self.assert_finds("k.ptx --gpu H100", "pointer-width", "-m 64")
        self.assert_clean("k.ptx --gpu 'RTX 4090' --host i386-linux")

    def test_an_implicit_width_comes_from_the_address_registers(self):
        for bits in (32, 64):
            body = f".reg .u32 %r<3>; .reg .u{bits} %a<2>; ld.shared.u32 %r1, [%r2]; st.global.u32 [%a1+4], %r1;"
            self.write("k.ptx", ptx(10, "1.4", None, body=body))
            self.assertEqual(self.report("inspect k.ptx")["files"][0]["pointer_bits"], bits)

    def test_a_loose_file_belongs_to_the_programs_near_it(self):
        self.windows("old/app.exe", MAIN, arch="i686")
        self.write("old/k.ptx", ptx(20, "3.1", 32))
        self.windows("new/app.exe", MAIN)
        self.write("new/kernels/k.ptx", ptx(20, "3.1", 64))
        self.assert_clean(".")
        self.write("old/k.ptx", ptx(20, "3.1", 64))
        self.assert_finds(".", "pointer-width", "old/k.ptx", "old/app.exe")

    def test_a_program_that_names_it_comes_before_those_near_it(self):
        self.write("k.ptx", ptx(20, "3.1", 64))
        self.cc("tool", MAIN)
        self.cc(
            "bin/app",
            'const char *path = "../k.ptx", *more = "so that the section is not tiny, as no real one is";' + MAIN,
            "-m32",
        )
        self.assert_finds(".", "pointer-width", "bin/app, which names it")

    def test_inside_a_host_file_the_image_decides_and_not_its_flag(self):
        self.cc("k.o", self.embedding(container(entry(ptx(20, "3.1", 64), 20))), "-c -m32")
        self.assert_finds("k.o", "pointer-width", "its host code")
        self.cc("k.o", self.embedding(container(entry(ptx(20, "3.1", 64), 20, bits=32))), "-c")
        self.assert_clean("k.o")


class ArchConflict(Workspace):
    def test_a_symbol_that_only_a_foreign_object_defines(self):
        pairs = (("x86_64-linux-gnu", "i386-linux-gnu", ""), ("x86_64-apple-macos10.6", "i386-apple-macos10.6", ""),
                 ("x86_64-pc-windows-msvc", "i686-pc-windows-msvc", ""), ("x86_64-linux-gnu", "aarch64-linux-gnu", "-flto"))  # fmt: skip
        for right, wrong, flags in pairs:
            self.cross("main.o", right, CALLS)
            self.cross("work.o", wrong, WORK, flags)
            self.assert_finds(".", "arch-conflict", "main.o needs work, which only work.o defines")
            self.cross("work.o", right, WORK, flags)
            self.assert_clean(".")

    def test_sharing_a_folder_is_no_evidence(self):
        self.cc("a.o", 'int puts(const char *); int main(void) { return puts(""); }', "-c")
        self.cc("b.o", "int puts(const char *text) { return 0; }", "-c -m32 -fno-builtin")
        self.assert_clean(".")

    def test_complete_builds_side_by_side(self):
        for arch in ("x86_64", "aarch64"):
            self.cross(f"{arch}/main.o", f"{arch}-linux-gnu", CALLS)
        self.cross("x86_64/work.o", "x86_64-linux-gnu", WORK)
        self.assert_clean(".")
        self.cross("aarch64/work.o", "x86_64-linux-gnu", WORK)
        self.assert_finds(".", "arch-conflict", "aarch64/work.o")

    def test_archive_members(self):
        for name, flags in (("a", ""), ("b", ""), ("old", "-m32")):
            self.cc(f"{name}.o", f"int {name};", f"-c {flags}")
        self.sh("ar rcs lib.a old.o a.o b.o")
        self.assertEqual(self.assert_finds("lib.a", "arch-conflict", "cc -m64")["path"], "lib.a(old.o)")

    def test_import_libraries(self):
        self.windows("dll/work.dll", "__declspec(dllexport) " + WORK, arch="i686")
        self.cross("main.obj", "x86_64-pc-windows-msvc", "__declspec(dllimport) " + CALLS)
        self.assert_finds(".", "arch-conflict", "work.lib", "LNK1112")

    def test_link_commands(self):
        self.cc("b/CMakeFiles/app.dir/main.o", MAIN, "-c")
        self.cc("b/sub/k.o", WORK, "-c -m32")
        self.sh("mv b/sub 'b/sub dir'")
        self.assert_clean("b")
        script = self.write("b/CMakeFiles/app.dir/link.txt", 'c++ CMakeFiles/app.dir/main.o "sub dir/k.o" -o app\n')
        self.assert_finds("b", "arch-conflict", "link.txt")
        script.unlink()
        self.write(
            "b/build.ninja",
            "build app: CXX_EXECUTABLE_LINKER__app_ CMakeFiles/app.dir/main.o $\n sub$ dir/k.o || other\n",
        )
        self.assert_finds("b", "arch-conflict", "build.ninja")

    def test_the_makefile_switch_is_used_only_if_it_exists(self):
        self.cc("main.o", CALLS, "-c")
        self.cc("work.o", WORK, "-c -m32")
        self.write("Makefile", "all:\n")
        self.assertNotIn("make", str(self.assert_finds(".", "arch-conflict")["fixes"]))
        self.write("Makefile", "include common.mk\nwork.o: work.c\n\tcc $(WIDTH) -c work.c\n")
        self.write("common.mk", "ifeq ($(x86_64),1)\nWIDTH = -m64\nelse\nWIDTH = -m32\nendif\n")
        self.write("work.c", WORK)
        self.sh(self.assert_finds(".", "arch-conflict", "make x86_64=1")["fixes"][0])
        self.assert_clean(".")

    def test_universal_files(self):
        for arch in ("x86_64", "arm64"):
            self.mac(arch, WORK, "-dylib -install_name @loader_path/libw.dylib", arch)
        self.mac("app", CALLS, "x86_64")
        self.sh("llvm-lipo-19 -create x86_64 arm64 -output libw.dylib; rm x86_64")
        self.assert_clean("app libw.dylib")
        self.assert_finds("libw.dylib --host i386-macos", "arch-conflict", "x86_64 and aarch64")
        self.sh("llvm-lipo-19 -create arm64 -output libw.dylib")
        self.assert_finds("app", "arch-conflict", "libw.dylib", "wrong architecture")

    def test_the_loader_passes_over_another_class(self):
        self.library("lib32/libwork.so", flags="-m32")
        self.library("lib/libwork.so")
        self.cc("app", CALLS, f"lib/libwork.so -Wl,-rpath,'$ORIGIN/lib32' {ORIGIN}")
        self.assert_clean("app")
        self.sh("rm lib/*; ! ./app")
        self.assert_finds("app", "arch-conflict", "lib32/libwork.so", "i386")
