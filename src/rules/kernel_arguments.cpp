#include "rules/kernel_arguments.h"

#include "arguments/pack_format.h"
#include "arguments/signature.h"
#include "cuda/parameters.h"
#include "cuda/releases.h"
#include "cuda/results.h"
#include "fix/host_fixes.h"
#include "support/collections.h"

namespace abicheck {
namespace {

std::string spelled(const Parameter& parameter) {
  if (!parameter.type.empty() && !parameter.type.starts_with('.'))
    return parameter.type;
  if (parameter.kind == ValueKind::Float && (parameter.size == 4 || parameter.size == 8))
    return parameter.size == 4 ? "float" : "double";
  return parameter.kind == ValueKind::Integer && parameter.size == 4 ? "int" : format("{}-byte value", parameter.size);
}

/// With the widest first, nothing needs padding on any host.
std::string widestFirst(std::vector<Parameter> values) {
  std::ranges::stable_sort(values, std::greater(), &Parameter::size);
  return join(mapped(values, &Parameter::type), "");
}

std::vector<std::string> fixesFor(const Mismatch& mismatch, std::span<const Parameter> parameters,
                                  const HostArguments& arguments, const Abi& host) {
  if (arguments.form == HostArguments::Form::PythonFormat) {
    std::vector<std::string> fixes{format("struct.pack(\"{}\", ...)", paddedFormat(arguments, parameters, host))};
    if (mismatch.kind != Mismatch::Kind::Offset &&
        findIf(parameters, [](const Parameter& each) { return each.kind == ValueKind::Unknown; }))
      fixes[0] += "  # only sizes are known: use f or d where the kernel takes a float";
    if (mismatch.kind == Mismatch::Kind::Offset && arguments.values.size() == parameters.size())
      fixes.push_back(format("or put the widest arguments first, in the kernel too, and pack \"{}{}\"",
                             arguments.prefix, widestFirst(arguments.values)));
    return fixes;
  }
  if (arguments.form == HostArguments::Form::Buffer)
    return {format("pack each argument at the kernel's offset, and give {} as the buffer's size, with no tail padding",
                   totalSize(parameters))};
  return {format("pass ({}), or change the kernel to match the host", join(mapped(parameters, spelled), ", "))};
}

} // namespace

Finding describeMissingKernel(const std::string& path, std::string_view name, const ImageContent& content) {
  Finding finding{.rule = "missing-kernel",
                  .path = path,
                  .message = format("{} has no kernel called {}", path, name),
                  .cause = std::string(name),
                  .symptom = symptomOf(CudaResult::NotFound)};
  const std::string_view plain = trim(name.substr(0, name.find('(')));
  for (const Kernel& kernel : content.kernels) {
    const std::string full = demangle(kernel.name);
    const bool isMangledTwin =
        full != kernel.name && (full.starts_with(format("{}(", plain)) || contains(full, format("::{}(", plain)) ||
                                contains(full, format("{}<", plain)) || contains(full, format(" {}(", plain)));
    if (isMangledTwin && finding.evidence.size() < 4) {
      finding.evidence.push_back({"found", format("{}, which is {}", kernel.name, full)});
      finding.fixes.push_back(format("ask for {}", kernel.name));
    }
  }
  if (!finding.fixes.empty()) {
    finding.fixes.insert(finding.fixes.begin(), format("declare it as: extern \"C\" __global__ void {}(...)", plain));
    return finding;
  }
  const auto names = mapped(content.kernels, &Kernel::name);
  finding.evidence = {{"found", names.empty() ? "no kernels" : listed(names, 5)}};
  finding.fixes = {format("use one of the names that `abicheck inspect --kernels` lists.{}", didYouMean(name, names))};
  return finding;
}

std::vector<Parameter> typedParameters(const Kernel& kernel, int capability, const Abi& host) {
  std::vector<Parameter> parameters = placeParameters(kernel, capability);
  const std::vector<Parameter> named = parametersInName(kernel.name, host);
  for (std::size_t index = 0; index < parameters.size() && named.size() == parameters.size(); ++index) {
    Parameter& parameter = parameters[index];
    if (named[index].size == 0 || named[index].size == parameter.size)
      parameter.type = named[index].type;
    if (named[index].size == parameter.size && parameter.kind != ValueKind::Aggregate)
      parameter.kind = named[index].kind;
  }
  return parameters;
}

Findings checkArguments(const std::string& path, const Kernel& kernel, std::span<const Parameter> parameters,
                        const HostArguments& arguments, const Abi& host) {
  const std::string name = demangle(kernel.name);
  const auto mismatch = compareArguments(arguments, parameters);
  if (mismatch) {
    const bool isRefused = arguments.form != HostArguments::Form::List && arguments.bufferSize > totalSize(parameters);
    return {{.rule = "kernel-arguments",
             .path = path,
             .message = format("the arguments do not fit {}: {}", name, mismatch->text),
             .cause = kernel.name,
             .evidence = sideBySide(arguments.values, parameters, mismatch->hostIndex, mismatch->kernelIndex,
                                    format("host ({})", host.str())),
             .symptom = isRefused ? symptomOf(CudaResult::LaunchOutOfResources) : std::string(silentFailure),
             .fixes = fixesFor(*mismatch, parameters, arguments, host)}};
  }
  const auto moved = std::ranges::mismatch(arguments.values, parameters, {}, &Parameter::offset, &Parameter::offset);
  if (arguments.form != HostArguments::Form::List || moved.in1 == arguments.values.end() || moved.in1->alignment == 0)
    return {};
  const std::size_t index = moved.in1 - arguments.values.begin();
  return {{.rule = "kernel-arguments",
           .severity = Severity::Note,
           .path = path,
           .message = format("the arguments fit {} when passed one by one; packed as a struct, argument {} would be at "
                             "offset {}, and the kernel reads it at offset {}",
                             name, index + 1, moved.in1->offset, moved.in2->offset),
           .cause = kernel.name,
           .evidence = sideBySide(arguments.values, parameters, index, index, format("host ({})", host.str()))}};
}

std::optional<Finding> checkParameterLimit(const std::string& path, const Kernel& kernel,
                                           std::span<const Parameter> parameters, const Device& device) {
  const std::uint32_t size = totalSize(parameters);
  const bool isOldGpu = device.gpu.capability < 70;
  if (size <= classicParameterLimit ||
      (!isOldGpu && (!device.driver || device.driver->cuda >= firstDriverWithLargeParameters)))
    return std::nullopt;
  Finding finding{.rule = isOldGpu ? "kernel-arguments" : "driver-too-old",
                  .path = path,
                  .cause = kernel.name + " size",
                  .symptom = symptomOf(CudaResult::NotSupported)};
  finding.message =
      format("{} has {} bytes of parameters, and more than {} need sm_70 and driver {}", demangle(kernel.name), size,
             classicParameterLimit, shippedDriver(firstDriverWithLargeParameters).branch);
  finding.fixes = {"copy the large argument to device memory, and pass a pointer"};
  if (!isOldGpu)
    appendAll(finding.fixes, driverFixes(shippedDriver(firstDriverWithLargeParameters), {device}));
  return finding;
}

} // namespace abicheck
