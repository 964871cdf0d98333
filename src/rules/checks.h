// Each rule's check, in the file of its name. table.cpp lists them.
#pragma once

#include "model/finding.h"

namespace abicheck {

struct Context;

Findings checkPointerWidth(const Context& context);
Findings checkArchConflict(const Context& context);
Findings checkDriverTooOld(const Context& context);
Findings checkDriverTooNew(const Context& context);
Findings checkMissingLibrary(const Context& context);
Findings checkMissingSymbol(const Context& context);
Findings checkMixedCuda(const Context& context);
Findings checkWrongDriverLibrary(const Context& context);
Findings checkNvrtcVersion(const Context& context);
Findings checkCxxAbi(const Context& context);
Findings checkDeviceLink(const Context& context);
Findings checkStructLayout(const Context& context);
Findings checkPackageLabel(const Context& context);
Findings checkUnchecked(const Context& context);
Findings checkDamagedFile(const Context& context);

} // namespace abicheck
