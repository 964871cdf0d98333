#pragma once

#include "arguments/comparison.h"
#include "cli/options.h"
#include "model/abi.h"

namespace abicheck {

/// From --signature or --pack; nothing with neither. Adds a note to `findings` for what can only be approximated.
std::optional<HostArguments> hostArgumentsOf(const Options& options, const Abi& abi, Findings& findings);

} // namespace abicheck
