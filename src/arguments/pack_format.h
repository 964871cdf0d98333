// Python's `struct` formats, with which PyCUDA-style launchers build a kernel's argument buffer.
#pragma once

#include "arguments/comparison.h"
#include "model/abi.h"

#include <string>
#include <string_view>

namespace abicheck {

/// Each argument's `type` is its code. Throws, with the position marked, for a format that Python refuses.
HostArguments parsePackFormat(std::string_view text, const Abi& abi);
/// A format that puts every value where the kernel reads it. It keeps the codes of `host` where they fit.
std::string paddedFormat(const HostArguments& host, std::span<const Parameter> kernel, const Abi& abi);

} // namespace abicheck
