#pragma once

#include "model/finding.h"
#include "model/machine.h"

#include <string>

namespace abicheck {

/// Warnings for what `user` compiles with an NVRTC of that release.
Findings describeNvrtcVersion(const std::string& user, Toolkit nvrtc, const Device& device);

} // namespace abicheck
