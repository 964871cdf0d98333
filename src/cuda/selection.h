// The driver's choice among a module's images.
#pragma once

#include "model/machine.h"
#include "model/module.h"

#include <span>

namespace abicheck {

/// A cubin runs on its own major, from its minor up. An `a` cubin runs on its own capability only.
bool cubinRunsOn(Sm target, int capability);
/// PTX compiles for every later GPU; `f` PTX within its family, and `a` PTX for its own capability only.
bool ptxCompilesFor(Sm target, int capability);

/// A usable cubin beats any PTX. Then the highest target wins, `a` beats plain, and the first of equals wins,
/// except that of plain PTX for exactly this GPU, the last wins.
/// The driver does not look at PTX versions here, and makes no second choice if this one fails.
const Image* chooseImage(std::span<const Image> images, int capability, JitPolicy jit);

} // namespace abicheck
