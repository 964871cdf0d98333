#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace abicheck {

/// The words of a command, with quotes removed as a POSIX shell would.
std::vector<std::string> shellWords(std::string_view command);

} // namespace abicheck
