#pragma once

#include "model/module.h"

#include <string_view>

namespace abicheck {

constexpr std::string_view textCubinOpening = "architecture {";

/// The format before CUDA 3.0: `architecture {sm_10}`, then a `code { name = ... }` block for each kernel.
ImageContent readTextCubin(std::string_view text);

} // namespace abicheck
