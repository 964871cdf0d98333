#include "rules/table.h"

#include "rules/checks.h"
#include "support/collections.h"
#include "support/error.h"
#include "support/text.h"

namespace abicheck {
namespace {

// The examples use the files in docs/rules.md's first section.
constexpr Rule table[] = {
    {"pointer-width", checkPointerWidth, "Device code and its host differ in pointer width.",
     "A loose PTX file or cubin belongs to --host, else to the programs that name it, else to those near it; it "
     "conflicts when none of them fits. "
     "32-bit device code is also an error on Hopper and later, which dropped it. Toolkits from 12.0 build only 64-bit "
     "code.",
     "nvcc -ptx kernel.cu\nabicheck kernel.ptx --host i386-linux", "abicheck kernel.ptx --host x86_64-linux"},
    {"arch-conflict", checkArchConflict,
     "Objects, archive members, slices or libraries of one program differ in architecture.",
     "Files belong together through a dependency, an archive, a link command of CMake or Ninja, or a symbol that only "
     "a file of another architecture defines. "
     "Complete builds side by side and universal binaries are fine.",
     "cc -c main.c && cc -m32 -c work.c\nabicheck .", "cc -c work.c\nabicheck ."},
    {"no-kernel-image", nullptr, "A module has no image that the GPU can use.",
     "A cubin runs on its own major version, from its minor up. PTX compiles for every later GPU, unless its target "
     "ends in a or f. "
     "Each module loads on its own, so one stale object is an error. A module built only for newer GPUs, or only for a "
     "and f targets, is a warning if others load. "
     "NVIDIA's libraries pick among their modules, and are judged as a whole. With no GPU given, modules of one file "
     "that disagree are a warning.",
     "nvcc -c -gencode arch=compute_80,code=sm_80 kernel.cu\nabicheck kernel.o --gpu H100",
     "nvcc -c -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 kernel.cu\nabicheck kernel.o "
     "--gpu H100"},
    {"ptx-too-new", nullptr, "The image that the driver will choose is PTX newer than it reads.",
     "A driver compiles PTX up to its own CUDA release, even where it runs newer toolkits' cubins. It picks the PTX "
     "with the highest target, and never falls back to an older one.",
     "nvcc -ptx kernel.cu\nabicheck kernel.ptx --gpu H100 --driver 535", "abicheck kernel.ptx --gpu H100 --driver 615"},
    {"jit-only", nullptr, "The code runs only through PTX compilation.",
     "This is a note, or a warning when the PTX is two or more generations behind the GPU. It is an error under "
     "CUDA_DISABLE_PTX_JIT=1.",
     "nvcc -c -arch=sm_75 kernel.cu\nabicheck kernel.o --gpu H100 --fail-on warning",
     "nvcc -c -arch=sm_90 kernel.cu\nabicheck kernel.o --gpu H100 --fail-on warning"},
    {"driver-too-old", checkDriverTooOld,
     "The runtime, a cubin, the compression, a driver function or the GPU itself needs a newer driver.",
     "From CUDA 11, a runtime or cubin runs on any driver of its major version. zstd compression needs driver 550. A "
     "static runtime is dated by the device code beside it.",
     "nvcc -shared -Xcompiler -fPIC -arch=sm_80 kernel.cu -o libkernel.so\nabicheck libkernel.so --gpu A100 --driver "
     "470",
     "abicheck libkernel.so --gpu A100 --driver 580"},
    {"driver-too-new", checkDriverTooNew, "The driver has dropped the GPU.",
     "Driver 470 is the last for Kepler, and 580 the last for Maxwell, Pascal and Volta.",
     "cc -c work.c\nabicheck work.o --gpu V100 --driver 590", "abicheck work.o --gpu V100 --driver 580"},
    {"invalid-module", nullptr, "The driver refuses the device code for another reason.",
     "PTX is refused with a byte-order mark, as UTF-16, with any character that is not ASCII, with a version or target "
     "that does not exist, or when it is cut short. "
     "Directives and signatures are read, not instructions: preflight --load asks the real compiler. Unresolved device "
     "functions are a note in check, since OptiX and -rdc code has them, and an error in preflight.",
     "nvcc -ptx kernel.cu && printf '// caf\\303\\251\\n' >> kernel.ptx\nabicheck kernel.ptx",
     "LC_ALL=C sed -i 's/[\\x80-\\xff]//g' kernel.ptx\nabicheck kernel.ptx"},
    {"missing-library", checkMissingLibrary, "The loader will not find a library.",
     "This is an error for a program or a file named on the command line. For a plug-in, a library elsewhere in the "
     "tree or environment will do, and a missing one is a warning unless only another major version is there. "
     "libcuda and nvcuda.dll come from the driver, so their absence is no finding.",
     "mkdir lib && cc -shared work.c -o lib/libwork.so && cc main.c -Llib -lwork -o app\nabicheck .",
     "cc main.c -Llib -lwork -Wl,-rpath,'$ORIGIN/lib' -o app\nabicheck ."},
    {"missing-symbol", checkMissingSymbol, "The copy of a library that the loader finds lacks a symbol or a version.",
     "This is an error when a program's whole load set is known, or when the symbol's version or its C++ twin names "
     "the provider. The finding says which copy won, why, and where a copy that works is.",
     "cc -shared work.c -o libwork.so && cc main.c -L. -lwork -Wl,-rpath,'$ORIGIN' -o app\ncc -shared -Dwork=renamed "
     "work.c -o libwork.so\nabicheck app",
     "cc -shared work.c -o libwork.so\nabicheck app"},
    {"mixed-cuda", checkMixedCuda, "One program combines parts of different toolkits.",
     "cuBLAS with another release's cuBLASLt, and NVRTC without its builtins, are errors. Two runtimes in one process "
     "are a warning, since they fail only when they meet.",
     "for v in 11.0 12; do cc -shared work.c -Wl,-soname,libcudart.so.$v -o libcudart.so.$v; done\ncc main.c "
     "-Wl,--no-as-needed,-rpath,'$ORIGIN' libcudart.so.11.0 libcudart.so.12 -o app\nabicheck app --fail-on warning",
     "cc main.c -Wl,-rpath,'$ORIGIN' libcudart.so.12 -o app\nabicheck app --fail-on warning"},
    {"wrong-driver-library", checkWrongDriverLibrary,
     "libcuda resolves to the stub, or to a copy that does not match the kernel driver.",
     "The stub is for linking only, and matters only if it is what the loader finds. A compatibility package must be "
     "newer than the kernel driver, and needs a data-centre GPU. Under WSL, libcuda must come from /usr/lib/wsl/lib.",
     "mkdir stubs && cc -shared -Dwork=cuInit work.c -Wl,-soname,libcuda.so.1 -o stubs/libcuda.so.1\ncc -Dwork=cuInit "
     "main.c stubs/libcuda.so.1 "
     "-Wl,-rpath,'$ORIGIN/stubs' -o app\nabicheck app",
     "cc -Dwork=cuInit main.c stubs/libcuda.so.1 -o app\nabicheck app --gpu none"},
    {"nvrtc-version", checkNvrtcVersion, "NVRTC is newer than the driver, or cannot compile for the GPU.",
     "This is a warning in check: a program that compiles to cubins, or for an older target, still works.",
     "cc -shared work.c -Wl,-soname,libnvrtc.so.11.2 -o libnvrtc.so.11.2 && cc main.c libnvrtc.so.11.2 "
     "-Wl,-rpath,'$ORIGIN' -o app\nabicheck app --gpu H100 --fail-on warning",
     "abicheck app --gpu A100 --fail-on warning"},
    {"cxx-abi", checkCxxAbi, "Two sides of a link use different C++ ABIs.",
     "libstdc++ has an old and a new std::string, chosen by _GLIBCXX_USE_CXX11_ABI. MSVC objects must agree on /MD or "
     "/MT, and on _ITERATOR_DEBUG_LEVEL.",
     "echo 'void log(std::string) {}' | c++ -include string -x c++ -c - -o log.o\necho 'void log(std::string); void "
     "run() { log(\"\"); }' > run.cpp\nc++ -include string -D_GLIBCXX_USE_CXX11_ABI=0 -c run.cpp\nabicheck .",
     "c++ -include string -c run.cpp\nabicheck ."},
    {"device-link", checkDeviceLink,
     "Separable code was never device-linked, or was linked for the wrong target or by an older toolkit.",
     "Code compiled with -rdc or -dc needs nvcc -dlink, with the same -gencode flags. Without them, nvlink only warns, "
     "and leaves the kernels out.",
     "nvcc -dc -arch=sm_90 -Xcompiler -fPIC kernel.cu && nvcc -shared kernel.o -o libkernel.so\nabicheck libkernel.so",
     "nvcc -shared -arch=sm_90 kernel.o -o libkernel.so\nabicheck libkernel.so"},
    {"missing-kernel", nullptr, "cuModuleGetFunction will not find the kernel.",
     "Raised by preflight --kernel. The usual cause is a forgotten extern \"C\", and the finding then shows the "
     "mangled name.",
     "sed 's/extern \"C\"//' kernel.cu > plain.cu && nvcc -ptx plain.cu\nabicheck preflight plain.ptx --gpu H100 "
     "--kernel fill",
     "nvcc -ptx kernel.cu\nabicheck preflight kernel.ptx --gpu H100 --kernel fill"},
    {"kernel-arguments", nullptr, "The arguments that the host passes do not fit the kernel's parameters.",
     "Raised by preflight --signature and --pack, and by the library. The driver accepts a short buffer silently, and "
     "refuses one with tail padding.",
     "nvcc -ptx kernel.cu\nabicheck preflight kernel.ptx --gpu H100 --kernel fill --signature 'double*, float, int'",
     "abicheck preflight kernel.ptx --gpu H100 --kernel fill --signature 'double*, double, int'"},
    {"struct-layout", checkStructLayout, "Host and device disagree on the layout of a kernel's parameter.",
     "Types come from the host's DWARF (nvcc -g), and members are named when the device code has DWARF too (-G). "
     "Without DWARF, the scalars of a mangled name are compared. "
     "A kernel whose parameters differ between the images of a module is reported too.",
     "printf 'struct P { int n;\\n#ifndef __CUDA_ARCH__\\nvoid *log;\\n#endif\\n}; __global__ void run(P) {}' > "
     "run.cu\nnvcc -g -c run.cu\nabicheck run.o",
     "sed -i '/^#/d' run.cu && nvcc -g -c run.cu\nabicheck run.o"},
    {"package-label", checkPackageLabel, "A package's label disagrees with its contents.",
     "The platform tag, the manylinux glibc level, a CUDA tag such as cu121, and cxx11abi are compared with the "
     "binaries inside.",
     "cc -shared work.c -o libwork.so && python3 -m zipfile -c work-1.0-py3-none-linux_aarch64.whl "
     "libwork.so\nabicheck work-1.0-py3-none-linux_aarch64.whl",
     "mv work-1.0-py3-none-linux_aarch64.whl work-1.0-py3-none-linux_x86_64.whl\nabicheck "
     "work-1.0-py3-none-linux_x86_64.whl"},
    {"support-dropped", nullptr, "The last release ran on a GPU or a driver that this one does not.",
     "Raised by --previous, which takes the last release's files, its package, or its inspect JSON.",
     "nvcc -c -arch=sm_80 kernel.cu && abicheck inspect kernel.o --format json > last.json\nnvcc -c -arch=sm_90 "
     "kernel.cu\nabicheck kernel.o --previous last.json",
     "nvcc -c -arch=sm_80 kernel.cu\nabicheck kernel.o --previous last.json"},
    {"unused-suppression", nullptr, "A suppression in abicheck.toml matched nothing.",
     "This is a warning, so that a suppression does not outlive its reason.",
     "cc -c work.c && printf '[[suppress]]\\nrule = \"jit-only\"\\npath = \"*\"\\nreason = \"old\"\\n' > "
     "abicheck.toml\nabicheck . --fail-on warning",
     "rm abicheck.toml\nabicheck . --fail-on warning"},
    {"unchecked", checkUnchecked, "Something could not be judged.",
     "A note, for code compiled at run time, another system's libraries, unknown fatbin entries, kernels with no host "
     "types, and a GPU or driver newer than the tables.",
     "cc -c work.c\nabicheck work.o --gpu sm_130 --notes", "abicheck work.o --gpu sm_120 --notes"},
    {"damaged-file", checkDamagedFile, "A recognised binary is cut short or inconsistent.",
     "The finding names the field, and the scan goes on. Images are unpacked only in loose files and in files with "
     "under 1 MiB of device code; elsewhere their headers are checked.",
     "cc -c work.c && truncate -s 200 work.o\nabicheck work.o", "cc -c work.c\nabicheck work.o"},
    {"incomplete", nullptr, "A file or folder could not be read, changed during the scan, or is past a limit.",
     "The exit status is then 2, so that an incomplete check never looks clean. It cannot be suppressed; leave the "
     "path out with --exclude.",
     "cc -c work.c && cp work.o 0 && for n in 1 2 3 4 5 6 7 8 9 10; do tar cf $n $((n - 1)); done\nabicheck work.o 10",
     "abicheck work.o 8"},
};

} // namespace

std::span<const Rule> rules() {
  return table;
}

const Rule* findRule(std::string_view name) {
  const std::string key = replaceAll(lowercase(trim(name)), "_", "-");
  return findIf(table, [&](const Rule& rule) { return rule.name == key; });
}

const Rule& requireRule(std::string_view name, std::string_view where) {
  if (const Rule* rule = findRule(name))
    return *rule;
  throwUsage(format("{}: unknown rule \"{}\".{}", where, name,
                    didYouMean(name, mapped(table, [](const Rule& rule) { return std::string(rule.name); }))));
}

} // namespace abicheck
