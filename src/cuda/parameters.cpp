#include "cuda/parameters.h"

#include "support/limits.h"

namespace abicheck {
namespace {

constexpr std::uint32_t compactLimit = 4352;

/// Parameters are aligned by their address in constant bank 0, so alignment above 16 shows where they start.
std::uint64_t parameterBase(int capability, bool large) {
  if (capability >= 100)
    return 0x380;
  if (capability >= 90)
    return 0x210;
  if (capability >= 70)
    return large ? 0x1A80 : 0x160;
  return capability >= 30 ? 0x140 : 0x20;
}

void place(std::vector<Parameter>& parameters, std::uint64_t base) {
  std::uint64_t address = base;
  for (Parameter& parameter : parameters) {
    address = alignUp(address, std::max(parameter.alignment, 1U));
    parameter.offset = static_cast<std::uint32_t>(std::min<std::uint64_t>(address - base, INT32_MAX));
    address += parameter.size;
  }
}

} // namespace

std::vector<Parameter> placeParameters(const Kernel& kernel, int capability) {
  std::vector<Parameter> parameters = kernel.parameters.value_or(std::vector<Parameter>());
  if (parameters.empty() || parameters[0].alignment == 0)
    return parameters;
  place(parameters, parameterBase(capability, false));
  if (totalSize(parameters) > compactLimit)
    place(parameters, parameterBase(capability, true));
  return parameters;
}

std::uint32_t totalSize(std::span<const Parameter> parameters) {
  return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
}

std::uint32_t compilerParameterLimit(PtxIsa isa, Sm target, int capability) {
  if (isa < PtxIsa{1, 5} || capability < 20)
    return 256;
  return isa >= PtxIsa{8, 1} && target.number >= 70 ? limits::kernelParameters : compactLimit;
}

} // namespace abicheck
