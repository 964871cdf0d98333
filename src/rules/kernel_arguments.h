// What `preflight --kernel` adds: whether the kernel is there, and whether the host's arguments fit it.
#pragma once

#include "arguments/comparison.h"
#include "model/finding.h"
#include "model/machine.h"

#include <string>

namespace abicheck {

Finding describeMissingKernel(const std::string& path, std::string_view name, const ImageContent& content);
/// The kernel's parameters on that GPU, with the kinds that a mangled name adds to a cubin's bare sizes.
std::vector<Parameter> typedParameters(const Kernel& kernel, int capability, const Abi& host);
Findings checkArguments(const std::string& path, const Kernel& kernel, std::span<const Parameter> parameters,
                        const HostArguments& arguments, const Abi& host);
/// A kernel can load, and still have more parameters than a launch on this device takes.
std::optional<Finding> checkParameterLimit(const std::string& path, const Kernel& kernel,
                                           std::span<const Parameter> parameters, const Device& device);

} // namespace abicheck
