// Each parser, driven as the program and the library drive it. libFuzzer and the seeded mutation test share these.
#pragma once

#include <span>
#include <string_view>

namespace abicheck::testing {

struct EntryPoint {
  std::string_view name;
  /// Returns, or throws `Error`, for any input. Anything else is a fault.
  void (*feed)(std::string_view input);
};

std::span<const EntryPoint> entryPoints();

} // namespace abicheck::testing
