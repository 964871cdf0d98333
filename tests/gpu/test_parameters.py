"""Parameter layouts against cuFuncGetParamInfo, from cubins and from PTX."""

import random

from support.workspace import Workspace, needs_nvcc

from support import driver

TYPES = [
    "bool",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "void*",
    "float2",
    "float3",
    "float4",
    "double2",
    "char3",
    "__int128",
]


def random_source(rng, count):
    lines, types = [], list(TYPES) * 4
    for index in range(60):
        alignment = rng.choice(["", "", "", "alignas(16)", "alignas(32)", "alignas(64)", "alignas(128)"])
        members = "".join(
            f"{rng.choice(TYPES)} m{n}[{rng.choice([1, 1, 2, 3, 5, 40, 100])}];" for n in range(rng.randrange(4))
        )
        lines.append(f"struct {alignment} S{index} {{ {members} }};")
        types.append(f"S{index}")
    for index in range(count):
        lines.append(f'extern "C" __global__ void k{index}({", ".join(rng.choices(types, k=rng.randrange(9)))}) {{}}')
    return "\n".join(lines)


@driver.needs_gpu
@needs_nvcc
class RandomKernels(Workspace):
    hides_gpus = False

    def test_layouts(self):
        count = 1200
        source, gpu = random_source(random.Random(1), count), f"sm_{driver.capability()}"
        for name, flags in (("k.cubin", f"-cubin -arch={gpu}"), ("k.ptx", "-ptx -arch=compute_75")):
            self.nvcc(name, flags, source)
            result, module = driver.load((self.folder / name).read_bytes())
            self.assertEqual(result, 0)
            kernels = self.report(f"inspect --kernels {name} --gpu {gpu}")["files"][0]["modules"][0]["kernels"]
            self.assertEqual(len(kernels), count)
            for kernel in kernels:
                said = [[each["offset"], each["size"]] for each in kernel["parameters"]]
                self.assertEqual(
                    said, driver.parameters(driver.function(module, kernel["name"])), f"{name} {kernel['name']}"
                )
            print(f"{count} kernels agree in {name}")
