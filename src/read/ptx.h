#pragma once

#include "read/image.h"

#include <string_view>

namespace abicheck {

/// Reads directives and signatures, not instructions. What the driver would refuse comes back as `defect`.
ImageContent readPtx(std::string_view text, Depth depth);

enum class PtxOpening : std::uint8_t { No, Yes, NeedMore };

/// Whether a file that starts like this is meant as PTX, even if saved in a way that the driver refuses.
PtxOpening opensAsPtx(std::string_view start);

} // namespace abicheck
