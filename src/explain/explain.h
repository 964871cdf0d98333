#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace abicheck {

struct Explanation {
  std::string title;
  std::string rule;
  /// The first line that matched, its number, and how many did.
  std::string matched;
  std::size_t line = 0;
  std::size_t count = 0;
  std::vector<std::string> files;
  std::vector<std::string> architectures;
  std::vector<std::string> causes;
  std::vector<std::string> fixes;
  /// Decides between the causes; may be empty.
  std::string command;
};

/// For a CUDA error's number or name, a message, or a whole log: each known error once, in order of appearance.
std::vector<Explanation> explain(std::string_view text);

} // namespace abicheck
