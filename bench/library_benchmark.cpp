// The library's calls beside cuModuleLoadData, on the modules named: library_benchmark MODULE...
// Each module needs a kernel `probe` that takes one pointer. With no GPU, only the stated-target calls are timed.
#include <abicheck/abicheck.hpp>
#include <benchmark/benchmark.h>

#include <dlfcn.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace {

template <class... Arguments> auto driverFunction(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)(Arguments...)>(driver ? dlsym(driver, name) : nullptr);
}

bool createContext() {
  void* context = nullptr;
  const auto init = driverFunction<unsigned>("cuInit");
  return init && init(0) == 0 && driverFunction<void**, int>("cuDevicePrimaryCtxRetain")(&context, 0) == 0 &&
         driverFunction<void*>("cuCtxSetCurrent")(context) == 0;
}

/// The unload is left out of the time.
void timeRealLoad(benchmark::State& state, const std::string& image) {
  const auto load = driverFunction<void**, const void*>("cuModuleLoadData");
  const auto unload = driverFunction<void*>("cuModuleUnload");
  while (state.KeepRunning()) {
    void* module = nullptr;
    const auto start = std::chrono::steady_clock::now();
    const int result = load(&module, image.data());
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (result != 0)
      state.SkipWithError("the driver refuses this module");
    unload(module);
  }
}

template <class Call> void add(const std::string& name, const Call& call) {
  benchmark::RegisterBenchmark(name.c_str(), [call](benchmark::State& state) {
    state.SetLabel(std::string(call().loadName()));
    while (state.KeepRunning())
      benchmark::DoNotOptimize(call().status());
  });
}

} // namespace

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  const bool hasGpu = createContext();
  const abicheck::Target target = hasGpu ? abicheck::Target{} : abicheck::Target{"H100", "580", nullptr};
  for (int index = 1; index < count; ++index) {
    const std::string path = arguments[index];
    const std::string name = std::filesystem::path(path).filename();
    std::ifstream file(path, std::ios::binary);
    const std::string image(std::istreambuf_iterator<char>(file), {});
    if (hasGpu)
      benchmark::RegisterBenchmark((name + "/cuModuleLoadData").c_str(), timeRealLoad, image)->UseManualTime();
    add(name + "/preflight", [=] { return abicheck::preflight(image, target); });
    add(name + "/preflight, no length", [=] { return abicheck::preflight(image.c_str(), target); });
    add(name + "/preflight of the file", [=] { return abicheck::preflightFile(path, target); });
    add(name + "/arguments", [=] { return abicheck::checkArguments<int*>(image, "probe", target); });
  }
  benchmark::RunSpecifiedBenchmarks();
}
