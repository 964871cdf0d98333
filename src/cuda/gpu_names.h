#pragma once

#include "model/machine.h"

#include <string>
#include <string_view>
#include <vector>

namespace abicheck {

/// Takes "sm_86", "8.6", "86", "H100", "RTX 5090" or nvidia-smi's name, in any case. Throws with a suggestion.
Gpu parseGpu(std::string_view text);
/// Each text may be a list, with commas or semicolons; "none" adds nothing.
std::vector<Gpu> parseGpus(const std::vector<std::string>& texts);
/// The best-known GPU of a compute capability, or nothing.
std::string exampleGpu(int capability);

} // namespace abicheck
