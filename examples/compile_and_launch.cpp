// Compiles a kernel with NVRTC, and checks the module and the arguments before the launch.
#include <abicheck/abicheck.hpp>
#include <cuda.h>
#include <nvrtc.h>

#include <array>
#include <iostream>
#include <string>

namespace {

std::string compile(const char* source) {
  nvrtcProgram program = nullptr;
  std::size_t size = 0;
  nvrtcCreateProgram(&program, source, "fill.cu", 0, nullptr, nullptr);
  std::string ptx;
  if (nvrtcCompileProgram(program, 0, nullptr) == NVRTC_SUCCESS && nvrtcGetPTXSize(program, &size) == NVRTC_SUCCESS) {
    ptx.resize(size);
    nvrtcGetPTX(program, ptx.data());
  }
  nvrtcDestroyProgram(&program);
  return ptx;
}

} // namespace

int main() {
  CUcontext context = nullptr;
  if (cuInit(0) != CUDA_SUCCESS || cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS ||
      cuCtxSetCurrent(context) != CUDA_SUCCESS) {
    std::cout << "no GPU\n";
    return 2;
  }
  const std::string ptx = compile(R"(extern "C" __global__ void fill(float* out, float value) { *out = value; })");
  CUdeviceptr out = 0;
  float value = 10;

  // A double where the kernel takes a float: the driver would launch this, and the kernel would store 0.
  std::cout << abicheck::checkLaunch(ptx, "fill", out, 10.0).text();

  if (const abicheck::Result result = abicheck::checkLaunch(ptx, "fill", out, value); !result) {
    std::cout << result.text();
    return 1;
  }
  CUmodule module = nullptr;
  CUfunction fill = nullptr;
  std::array<void*, 2> arguments{&out, &value};
  float stored = 0;
  if (cuMemAlloc(&out, sizeof stored) != CUDA_SUCCESS || cuModuleLoadData(&module, ptx.data()) != CUDA_SUCCESS ||
      cuModuleGetFunction(&fill, module, "fill") != CUDA_SUCCESS ||
      cuLaunchKernel(fill, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr) != CUDA_SUCCESS ||
      cuMemcpyDtoH(&stored, out, sizeof stored) != CUDA_SUCCESS)
    return 1;
  std::cout << "the kernel stored " << stored << '\n';
}
