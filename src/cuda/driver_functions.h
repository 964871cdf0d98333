#pragma once

#include "model/versions.h"

#include <optional>
#include <string_view>

namespace abicheck {

/// The release whose driver first exported `symbol`. Absent for what CUDA 9 had, and for what is no driver function.
std::optional<Toolkit> firstReleaseWith(std::string_view symbol);
/// Whether `symbol` is named like an export of libcuda, NVML or the video libraries.
bool isDriverSymbol(std::string_view symbol);

} // namespace abicheck
