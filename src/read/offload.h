#pragma once

#include "model/module.h"

#include <string_view>
#include <vector>

namespace abicheck {

/// Appends the NVIDIA code of a section written by clang's new offload driver.
void readOffloadSection(const Bytes& section, std::string_view name, Placement placement, std::vector<Module>& modules);

} // namespace abicheck
