"""`inspect`, and the readers behind it."""

import struct

from support.device_code import cubin, fatbin, ptx
from support.workspace import MAIN, MODULES, WORK, Workspace


class Inspect(Workspace):
    def images(self, path):
        modules = self.report(f"inspect {path}")["files"][0]["modules"]
        return [
            (module["section"], [f"{image['kind']} {image['target']}" for image in module["images"]])
            for module in modules
        ]

    def test_host_files(self):
        expected = {"i386-linux-gnu": ("elf", "i386", 32, "linux"), "powerpc64-linux-gnu": ("elf", "powerpc64", 64, "linux"),
                    "aarch64-pc-windows-msvc": ("coff", "aarch64", 64, "windows"), "i386-apple-macos10.6": ("mach-o", "i386", 32, "macos"),
                    "arm64-apple-macos11 -flto": ("bitcode", "aarch64", 64, "macos"), "i686-linux-gnu -flto=thin": ("bitcode", "i386", 32, "linux")}  # fmt: skip
        for triple, facts in expected.items():
            self.cross("file", triple, WORK)
            (file,) = self.report("inspect file")["files"]
            self.assertEqual((file["format"], file["arch"], file["pointer_bits"], file["os"]), facts)

    def test_cubin_layouts_and_suffixes(self):
        for path in MODULES.glob("cubin-cuda*-sm*[0-9af].cubin"):
            self.assertEqual(self.images(path), [("", [f"cubin sm_{path.stem.split('-')[2][2:]}"])], path.name)
        self.assertEqual(self.images(MODULES / "nvcc-lto-only.fatbin"), [("", ["lto sm_90"])])

    def test_embedded_code_across_search_blocks(self):
        code = fatbin("sm_80", "compute_80")
        blob = bytearray(b"\1" * (9 << 20))
        for offset in ((128 << 10) - 3, (4 << 20) - 40, len(blob) - len(code)):
            blob[offset : offset + len(code)] = code
        self.write("blob", bytes(blob))
        self.sh("ld -r -b binary blob -o blob.o")
        self.assertEqual(self.images("blob.o"), [(".data", ["cubin sm_80", "ptx sm_80"])] * 3)

    def test_clang_offload_sections(self):
        def record(image, arch):
            strings = b"triple\0nvptx64-nvidia-cuda\0arch\0" + arch.ljust(8, b"\0")
            body = struct.pack("<HHIQQQQ4Q", 1, 2, 0, 72, 2, 144, len(image), 104, 111, 131, 136) + strings + image
            return struct.pack("<IIQQQ", 0xAD10FF10, 1, 32 + len(body), 32, 40) + body

        self.cc(
            "k.o",
            self.embedding(
                record(cubin(80), b"sm_80"), record(b"BC\xc0\xde" * 4, b"sm_100"), section=".llvm.offloading"
            ),
            "-c",
        )
        self.assertEqual(self.images("k.o"), [(".llvm.offloading", ["cubin sm_80", "lto sm_100"])])
        self.assert_finds("k.o --gpu H100", "no-kernel-image", "--offload-arch=sm_90")
        self.assert_clean("k.o --gpu B200")

    def test_the_table(self):
        self.cuda_library(
            "libk.so", fatbin("sm_80", "compute_90"), fatbin("sm_75", "sm_80", "compute_90", kernel="other")
        )
        row = self.run_abicheck("inspect libk.so").stdout.splitlines()[-1].split()
        self.assertEqual(
            row,
            [
                "libk.so",
                "none",
                "none",
                "none",
                "partial",
                "native",
                "native",
                "native",
                "JIT",
                "JIT",
                "JIT",
                "525.60.13",
            ],
        )

    def test_kernels_are_demangled_and_laid_out(self):
        self.write("k.ptx", ptx(kernel="_Z4fillPfd", parameters=["u64", "f64"]))
        self.assertIn("fill(float*, double)  [sm_80 0:8 8:8]", self.run_abicheck("inspect --kernels k.ptx").stdout)

    def test_split_debug_files_are_not_programs(self):
        self.cc("app", self.embedding(fatbin("sm_80")) + MAIN, "-g")
        self.sh("objcopy --only-keep-debug app app.debug")
        self.windows("w.dll", "__declspec(dllexport) " + WORK)
        self.sh("objcopy --only-keep-debug w.dll w.debug")
        self.assert_clean("app.debug w.debug --gpu H100")
