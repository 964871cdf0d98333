// What a team has chosen to accept. It is applied to each file's findings before they are merged, so that a new
// file never hides behind an old one's finding.
#pragma once

#include "policy/config.h"

#include <string>

namespace abicheck {

/// Sets severities, removes suppressed findings, and adds one for each unused suppression. Returns how many went.
std::size_t applyConfig(const Config& config, Findings& findings);
/// Removes the findings that the baseline has at the same or a higher severity. Returns how many went.
std::size_t applyBaseline(const std::string& path, Findings& findings);
/// Notes need no accepting, and an incomplete check cannot be accepted.
bool belongsInBaseline(const Finding& finding);
std::string writeBaseline(const Findings& findings);

} // namespace abicheck
