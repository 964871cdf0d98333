#pragma once

#include "model/abi.h"
#include "model/module.h"

#include <string>
#include <string_view>
#include <vector>

namespace abicheck {

/// A C parameter list, or a whole prototype as people paste it.
struct Signature {
  /// A type that is not built in has size 0, and its spelling in `type`.
  std::vector<Parameter> arguments;
  /// Where each argument starts in the text.
  std::vector<std::size_t> positions;
};

/// Throws, with the position marked, for text that cannot be read.
Signature parseSignature(std::string_view text, const Abi& abi);
/// What a mangled kernel name says of its parameters. Empty if it says nothing, as for `extern "C"`.
std::vector<Parameter> parametersInName(std::string_view kernel, const Abi& abi);
/// A usage error that shows `text` with a mark under `position`.
[[noreturn]] void throwAt(std::string_view text, std::size_t position, std::string_view problem);

} // namespace abicheck
