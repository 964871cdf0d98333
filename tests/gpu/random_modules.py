"""Loads seeded random modules with the real driver, beside abicheck's prediction: random_modules.py SEED FIRST COUNT.

The driver reads CUDA_FORCE_PTX_JIT and its kin once, so each setting needs a process of its own.
"""

import functools
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from preflight import preflight
from support.device_code import container, entry

from support import driver

CUBIN_TARGETS = ["75", "80", "86", "89", "90", "90", "90a", "90a", "100", "100a", "100f", "120"]
PTX_TARGETS = ["20", "35", "52", "70", "75", "80", "80", "86", "87", "89", "90", "90", "90a", "100", "100f", "120"]
VERSIONS = [
    "7.8",
    "8.0",
    "8.0",
    "8.4",
    "8.7",
    "8.8",
    "8.8",
    "8.8",
    "9.0",
    "9.0",
    "9.0",
    "9.1",
    "9.2",
    "8.9",
    "6.3",
    "7.0",
]


def probe_ptx(target, isa, number):
    return f""".version {isa}
.target sm_{target}
.address_size 64
.visible .entry probe(.param .u64 out)
{{
  .reg .u64 %p;
  .reg .u32 %t;
  ld.param.u64 %p, [out];
  mov.u32 %t, {number};
  st.global.u32 [%p], %t;
  ret;
}}
"""


def before_kernel(text):
    return lambda ptx: ptx.replace(".visible .entry probe", text + "\n.visible .entry probe")


def in_kernel(declaration, statement):
    return lambda ptx: before_kernel(declaration)(ptx).replace("  ret;", f"  {statement}\n  ret;")


def without_address_size(ptx):
    return ptx.replace(".address_size 64\n", "")


PTX_CHANGES = {
    "crlf": lambda ptx: ptx.replace("\n", "\r\n"),
    "cr": lambda ptx: ptx.replace("\n", "\r"),
    "one line": lambda ptx: ptx.replace("\n", " "),
    "blank start": lambda ptx: "\n\n \t" + ptx,
    "comment start": lambda ptx: "/* .version 1.0 */ // .target sm_10\n" + ptx,
    "bom": lambda ptx: "\ufeff" + ptx,
    "accent": lambda ptx: ptx + "// \u00e9\n",
    "form feed": lambda ptx: ptx.replace(".visible", "\f.visible"),
    "end-of-file mark": lambda ptx: ptx + "\x1a",
    "upper case": lambda ptx: ptx.replace(".target sm_", ".target SM_"),
    "text first": lambda ptx: "PTX:\n" + ptx,
    "text last": lambda ptx: ptx + "done\n",
    "open comment": lambda ptx: ptx + "/* no end",
    "cut short": lambda ptx: ptx[: -len("ret;\n}\n")],
    "extra brace": lambda ptx: ptx + "}\n",
    "twice": lambda ptx: ptx + ptx,
    "kernel twice": lambda ptx: ptx + ptx[ptx.index(".visible") :],
    "no version": lambda ptx: ptx[ptx.index(".target") :],
    "no target": lambda ptx: "\n".join(line for line in ptx.split("\n") if not line.startswith(".target")),
    "compute target": lambda ptx: ptx.replace(".target sm_", ".target compute_"),
    "target option": lambda ptx: ptx.replace("\n.address_size", ", texmode_independent\n.address_size"),
    "implied 64": without_address_size,
    "implied 32": lambda ptx: without_address_size(ptx).replace("u64", "u32"),
    "implied by nothing": lambda ptx: without_address_size(ptx[: ptx.index(".visible")]) + ".entry other() { ret; }\n",
    "32-bit": lambda ptx: ptx.replace("64", "32"),
    "48-bit": lambda ptx: ptx.replace("size 64", "size 48"),
    "no kernel": lambda ptx: ptx[: ptx.index(".visible")],
    "variable": before_kernel(".global .align 4 .b8 table[4] = {1, 2, 3, 4};"),
    "file": before_kernel('.file 1 "a{b.cu"'),
    "line marker": before_kernel('# 1 "a.cu"'),
    "include": before_kernel("#include <a.h>"),
    "unused extern": before_kernel(".extern .func helper();"),
    "unresolved": in_kernel(".extern .func helper();", "call.uni helper, ();"),
    "only declared": in_kernel(".func helper();", "call.uni helper, ();"),
    "unresolved in dead code": before_kernel(".extern .func helper();\n.func dead() { call.uni helper, (); ret; }"),
    "defined later": lambda ptx: (
        in_kernel(".func helper();", "call.uni helper, ();")(ptx) + ".func helper() { ret; }\n"
    ),
    "extern variable": in_kernel(".extern .global .u32 other;", "st.global.u32 [other], %t;"),
    "dynamic shared": before_kernel(".extern .shared .align 4 .b8 room[];"),
    "4352 bytes": before_kernel(".entry big(.param .align 4 .b8 p[4352]) { ret; }"),
    "8000 bytes": before_kernel(".entry big(.param .align 4 .b8 p[8000]) { ret; }"),
    "40000 bytes": before_kernel(".entry big(.param .align 4 .b8 p[40000]) { ret; }"),
}


@functools.cache
def probe_cubin(target, number, options):
    with tempfile.TemporaryDirectory() as folder:
        source = probe_ptx(target, "8.8", number)
        if options == "unresolved":
            source = PTX_CHANGES["unresolved"](source)
        Path(folder, "k.ptx").write_text(source)
        flags = {"": [], "debug": ["-lineinfo"], "relocatable": ["-c"], "unresolved": ["-c"]}[options]
        subprocess.run(
            ["ptxas", f"-arch=sm_{target}", *flags, "k.ptx", "-o", "k.cubin"],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        return Path(folder, "k.cubin").read_bytes()


def random_image(rng, number, change_rate):
    """The bytes, the target and PTX version that an honest header gives, and a description."""
    if rng.random() < 0.45:
        target = rng.choice(CUBIN_TARGETS)
        options = rng.choice(["debug", "relocatable", "unresolved"]) if rng.random() < 0.15 else ""
        return probe_cubin(target, number, options), target, None, f"cubin {target} {options}"
    target, isa = rng.choice(PTX_TARGETS), rng.choice(VERSIONS)
    change = rng.choice(list(PTX_CHANGES)) if rng.random() < change_rate else ""
    text = probe_ptx(target, isa, number)
    return (PTX_CHANGES[change](text) if change else text).encode(), target, isa, f"ptx {target} {isa} [{change}]"


def random_entry(rng, number):
    payload, target, isa, about = random_image(rng, number, 0.25)
    options = {"codec": rng.choice([None, None, "lz4", "zstd"]), "isa": isa}
    fault = rng.choice(["target", "version", "kind", "width", "size"]) if rng.random() < 0.12 else ""
    if fault == "target":
        target = rng.choice(CUBIN_TARGETS)
    elif fault == "version" and isa:
        options["isa"] = rng.choice(VERSIONS)
    elif fault == "kind":
        options["kind"] = 0x4000
    elif fault == "width":
        options["bits"] = 32
    elif fault == "size" and options["codec"]:
        options["size"] = len(payload) // 2
    return entry(payload, target, **options), f"{about} as {target} {options}"


def random_module(rng):
    if rng.random() < 0.35:
        payload, _, _, about = random_image(rng, 1, 0.8)
        return payload, [about]
    entries = [random_entry(rng, number + 1) for number in range(rng.choice([0, *[1, 2, 2, 3, 3, 4, 5] * 20]))]
    return container(*(data for data, _ in entries)), [about for _, about in entries]


def main(seed, first, count):
    """One line before each real load and one after it, so that a crash of the driver shows which module caused it."""
    for index in range(first, count):
        module, about = random_module(random.Random(f"{seed} {index}"))
        assert driver.library()
        said = preflight(module)
        print(json.dumps({"about": about, "said": said[:3]}), flush=True)
        print(json.dumps(driver.load_and_probe(module)), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
