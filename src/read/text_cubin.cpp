#include "read/text_cubin.h"

#include <algorithm>

namespace abicheck {

ImageContent readTextCubin(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  const auto words = split(text.substr(0, 64), " \t\r\n{}");
  const auto target = words.size() > 1 ? Sm::parse(words[1]) : std::nullopt;
  if (!target)
    throwDamaged("the text cubin's architecture", 0, "is not an sm_ target");
  ImageContent content{.target = *target};
  std::ptrdiff_t depth = 0;
  std::string_view block;
  for (const std::string_view line : split(text, "\r\n")) {
    const auto fields = split(line, " \t={");
    if (depth == 0 && !fields.empty())
      block = fields[0];
    if (depth == 1 && fields.size() == 2 && fields[0] == "name") {
      if (block == "code")
        content.kernels.push_back({std::string(fields[1])});
      else
        content.hasUserVariables = true;
    }
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  if (depth != 0)
    throwDamaged("the text cubin's last block", text.size(), "is not closed");
  return content;
}

} // namespace abicheck
