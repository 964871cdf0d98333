#pragma once

#include "read/image.h"

namespace abicheck {

ImageContent readCubin(const Bytes& bytes, Depth depth);
/// The length of the cubin at the start of `bytes`.
std::uint64_t cubinSize(const Bytes& bytes);

} // namespace abicheck
