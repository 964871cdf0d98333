#include "model/sm.h"

#include "support/text.h"

namespace abicheck {
namespace {

std::string_view letter(Sm::Suffix suffix) {
  if (suffix == Sm::Suffix::None)
    return "";
  return suffix == Sm::Suffix::Specific ? "a" : "f";
}

} // namespace

std::string Sm::digits() const {
  return std::to_string(number).append(letter(suffix));
}

std::string Sm::str() const {
  return "sm_" + digits();
}

std::string Sm::dotted() const {
  return format("{}.{}{}", major(), number % 10, letter(suffix));
}

std::optional<Sm> Sm::parse(std::string_view text) {
  if (!consume(text, "sm_"))
    consume(text, "compute_");
  Suffix suffix = Suffix::None;
  if (text.ends_with('a') || text.ends_with('f')) {
    suffix = text.ends_with('a') ? Suffix::Specific : Suffix::Family;
    text.remove_suffix(1);
  }
  const auto number = parseNumber(text);
  if (!number || *number < 10 || *number > 999)
    return std::nullopt;
  return Sm{*number, suffix};
}

} // namespace abicheck
