#define FMT_HEADER_ONLY
#include <fmt/format.h>

#include "support/text.h"

namespace abicheck {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

} // namespace abicheck
