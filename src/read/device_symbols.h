// Names that the toolchain puts into device code, as opposed to the user's.
#pragma once

#include <string_view>

namespace abicheck {

/// Left undefined on purpose: the driver supplies it.
bool isDriverFunction(std::string_view name);
/// False for literals, and for the tag objects that including Thrust, CUB or libcu++ leaves behind.
bool isUserVariable(std::string_view name);

} // namespace abicheck
