#pragma once

#include "model/finding.h"

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace abicheck {

/// Text for a terminal or a CI log. Whatever it is given stays text: no escape sequence or workflow command gets out.
class Lines {
public:
  enum class Style : std::uint8_t { Plain, Bold, Dim, Red, Yellow, Green, Cyan };
  struct Part {
    std::string text;
    Style style = Style::Plain;
  };

  explicit Lines(bool usesColour) : usesColour_(usesColour) {}

  void add(std::span<const Part> parts);
  void add(std::initializer_list<Part> parts) { add(std::span(parts.begin(), parts.size())); }
  void add(std::string text = "") { add({{std::move(text)}}); }
  /// Indented, with each run of one label shown once.
  void addDetails(std::span<const Evidence> details);
  /// Columns two spaces apart.
  void addTable(const std::vector<std::vector<Part>>& rows);

  std::string text() && { return std::move(text_); }

private:
  bool usesColour_;
  std::string text_;
};

} // namespace abicheck
