#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace abicheck {

enum class Os : std::uint8_t { Unknown, Linux, MacOs, Windows, Other };

std::string_view nameOf(Os os);

/// What host code runs on.
struct Abi {
  /// LLVM's name, whatever the platform calls it: i386, x86_64, aarch64, ...
  std::string arch;
  int pointerBits = 0;
  Os os = Os::Unknown;

  auto operator<=>(const Abi&) const = default;
  /// Whether one linker or process can combine the two.
  bool sameMachine(const Abi& other) const { return arch == other.arch && pointerBits == other.pointerBits; }
  /// "x86_64-linux".
  std::string str() const;

  /// "i386-linux", "x86_64-windows", "arm64-macos" or a full triple.
  static std::optional<Abi> parse(std::string_view text);
  static const Abi& ofThisProcess();
};

} // namespace abicheck
