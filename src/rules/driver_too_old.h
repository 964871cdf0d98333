#pragma once

#include "rules/context.h"

namespace abicheck {

/// What the runtimes, the driver functions and the device code that loads need together.
DriverVersion oldestDriverFor(const Context& context);

} // namespace abicheck
