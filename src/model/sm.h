#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace abicheck {

/// What device code is built for: sm_90, sm_90a (that GPU only) or sm_100f (its family).
struct Sm {
  /// In the order of the driver's preference.
  enum class Suffix : std::uint8_t { None, Family, Specific };

  /// 10 x major + minor.
  int number = 0;
  Suffix suffix = Suffix::None;

  auto operator<=>(const Sm&) const = default;
  int major() const { return number / 10; }
  /// "90a".
  std::string digits() const;
  /// "sm_90a".
  std::string str() const;
  /// "9.0a".
  std::string dotted() const;
  /// Takes "sm_90a", "compute_90a" or "90a".
  static std::optional<Sm> parse(std::string_view text);
};

} // namespace abicheck
