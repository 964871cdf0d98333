"""struct-layout: what `check` compares with no declaration from the user."""

from support.device_code import container, cubin, entry, ptx
from support.workspace import MAIN, Workspace, needs_nvcc


class WithoutDebugInformation(Workspace):
    def test_long_built_on_linux_and_loaded_on_windows(self):
        self.write("k.ptx", ptx(kernel="_Z4fillPfl", parameters=["u64", "u64"]))
        self.assert_clean("k.ptx --host x86_64-linux")
        self.assert_finds("k.ptx --host x86_64-windows", "struct-layout", "long", "4 bytes")
        self.windows("app.exe", MAIN)
        self.assert_finds(".", "struct-layout", "app.exe")
        self.write("k.ptx", ptx(kernel="_Z4fillPfx", parameters=["u64", "u64"]))
        self.assert_clean(".")

    def test_images_that_disagree(self):
        self.cuda_library(
            "libk.so", container(entry(cubin(80, sizes=[8, 16]), 80), entry(cubin(90, sizes=[8, 24]), 90))
        )
        self.assert_finds("libk.so --gpu A100", "struct-layout", "sm_80 cubin", "sm_90 cubin", "size 24")

    def test_uncompared_kernels_are_counted(self):
        self.cuda_library("libk.so", container(entry(cubin(80, ["_Z1a1P", "b", "_Z1cPi"]), 80)))
        self.assert_finds("libk.so", "unchecked", "2 kernels", severity="note")


class WithClang(Workspace):
    def test_host_types_come_from_dwarf(self):
        source = "struct P { int n; double v; }; namespace n { __attribute__((global)) void run(P p) {} }\n"
        self.write(
            "k.cu",
            'extern "C" int cudaSetupArgument(void *, unsigned long, unsigned long); extern "C" int cudaLaunch(const void *);\n'
            + source,
        )
        for size, status in ((16, 0), (12, 1)):
            self.write("k.fatbin", container(entry(cubin(80, ["_ZN1n3runE1P"], sizes=[size]), 80)))
            self.sh(
                "clang-19 -cc1 -triple x86_64-linux-gnu -x cuda -emit-obj -debug-info-kind=standalone -dwarf-version=5 -main-file-name k.cu -fcuda-include-gpubinary k.fatbin k.cu -o k.o"
            )
            self.assertEqual(self.report("k.o")["status"], status)


@needs_nvcc
class WithNvcc(Workspace):
    hidden = "struct P { int n;\n#ifndef __CUDA_ARCH__\nvoid *log;\n#endif\nfloat *out; };\n"

    def test_a_member_that_the_device_does_not_see(self):
        kernels = {"-g": "__global__ void run(P p) {}", "-g -O2": 'extern "C" __global__ void run(int, P p) {}',
                   "-g -G": "template <class T> __global__ void run(T p) { *p.out = 1; } void go() { run<<<1, 1>>>(P{}); }"}  # fmt: skip
        for flags, kernel in kernels.items():
            self.nvcc("k.o", f"-c {flags}", self.hidden + kernel)
            self.assert_finds(
                "k.o",
                "struct-layout",
                "P is 24 bytes on the host and 16",
                *(["log is at offset 8"] if "-G" in flags else []),
            )

    def test_packing_that_reached_one_side(self):
        self.nvcc(
            "k.o",
            "-c -g -Xcompiler -fpack-struct=4",
            "struct P { int n; double v; }; static __global__ void run(P p) {} void go() { run<<<1, 1>>>({}); }",
        )
        self.assert_finds("k.o", "struct-layout", "12 bytes")

    def test_thrust_cub_templates_and_lambdas_raise_no_alarm(self):
        source = """
            #include <cub/device/device_reduce.cuh>
            #include <thrust/device_vector.h>
            #include <thrust/transform.h>
            struct alignas(32) Wide { float v[3]; }; struct Empty {}; struct Derived : Empty { char c; int bits : 3; };
            template <class F, class... T> __global__ void apply(F f, T... rest) { f(0); }
            int main() {
              thrust::device_vector<float> v(9); float *p = v.data().get(); double scale = 2; size_t size = 0;
              thrust::transform(v.begin(), v.end(), v.begin(), [=] __host__ __device__(float x) { return x * scale; });
              cub::DeviceReduce::Sum(nullptr, size, p, p, 9);
              apply<<<1, 1>>>([=] __device__(int i) { p[i] = scale; }, Wide{}, Empty{}, Derived{}, float3{}, true);
              apply<<<1, 1>>>([=] __host__ __device__(int i) { p[i] = 1; });
            }"""
        self.nvcc("app", "-g -arch=sm_90 --extended-lambda", source)
        self.assert_clean("app --gpu H100")

    def test_base_classes_raise_no_alarm_with_device_debug_information(self):
        source = """
            #include <complex>
            struct Empty {}; struct Base { int a; }; struct Hides : Empty, Base { int a; float b[2]; Base more[2]; };
            __global__ void run(Hides h, std::complex<float> c, int *out) { *out = h.a; }"""
        self.nvcc("k.o", "-c -g -G", source)
        self.assert_clean("k.o")

    def test_a_member_whose_type_differs_at_the_same_size(self):
        source = "struct E {\n#ifdef __CUDA_ARCH__\nfloat x;\n#else\nint x;\n#endif\n}; struct P { E all[2]; };"
        self.nvcc("k.o", "-c -g -G", source + "__global__ void run(P p, float *out) { *out = p.all[1].x; }")
        self.assert_finds("k.o", "struct-layout", "all.x", "a float")
