"""Host sizes and offsets against clang's, for each ABI, on seeded random signatures."""

import random
import re

from support.device_code import ptx
from support.workspace import Workspace

TYPES = [
    "char",
    "unsigned short",
    "int",
    "long",
    "unsigned long long",
    "float",
    "double",
    "long double",
    "_Bool",
    "void *",
    "size_t",
    "ptrdiff_t",
    "wchar_t",
    "int64_t",
    "uint8_t",
    "uintptr_t",
]
TRIPLES = [
    "i386-linux-gnu",
    "x86_64-linux-gnu",
    "aarch64-linux-gnu",
    "arm-linux-gnueabihf",
    "i686-pc-windows-msvc",
    "x86_64-pc-windows-msvc",
    "i386-apple-macos10.6",
    "arm64-apple-macos11",
]


class RandomSignatures(Workspace):
    def test_layouts(self):
        rng = random.Random(1)
        self.write("k.ptx", ptx(bits=None, parameters=[]))
        for triple in TRIPLES:
            signatures = [rng.choices(TYPES, k=rng.randrange(1, 11)) for _ in range(25)]
            source = "#include <stddef.h>\n#include <stdint.h>\n"
            for number, types in enumerate(signatures):
                source += f"struct s{number} {{ {' '.join(f'{kind} m{n};' for n, kind in enumerate(types))} }};\n"
                source += f"int v{number}[] = {{ -1, {', '.join(f'offsetof(struct s{number}, m{n}), sizeof({kind})' for n, kind in enumerate(types))} }};\n"
            listing = self.sh(f"clang-19 --target={triple} -ffreestanding -S -emit-llvm -x c - -o -", source)
            for number, types in enumerate(signatures):
                expected = re.findall(r"i32 (\d+)", re.search(rf"@v{number} = .*\[i32 -1(.*)\]", listing)[1])
                # The kernel takes nothing, so the finding lays the host's arguments out.
                finding = self.assert_finds(
                    [
                        "preflight",
                        "k.ptx",
                        "--gpu",
                        "A100",
                        "--host",
                        triple,
                        "--kernel",
                        "probe",
                        "--signature",
                        ", ".join(types),
                    ],
                    "kernel-arguments",
                )
                said = [
                    value
                    for row in finding["evidence"][1:]
                    for value in re.search(r"offset (\d+) +size (\d+)", row["text"]).groups()
                ]
                self.assertEqual(said, expected, f"{triple}: {types}")
