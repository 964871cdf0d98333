#pragma once

#include "model/module.h"

#include <string_view>
#include <vector>

namespace abicheck {

constexpr std::string_view fatbinMagic = "\x50\xED\x55\xBA";
/// `__fatBinC_Wrapper_t`, which points to a container.
constexpr std::string_view fatbinWrapperMagic = "\xB1\x43\x62\x46";
constexpr std::uint64_t fatbinHeaderSize = 16;

/// The length that the container at the start of `bytes` claims.
std::uint64_t fatbinSize(const Bytes& bytes);
/// The container at the start of `bytes`, from its headers alone.
Module readFatbin(const Bytes& bytes);
/// Appends every container of a section, so that those before any damage are kept.
void readFatbinSection(const Bytes& section, std::string_view name, Placement placement, std::vector<Module>& modules);

} // namespace abicheck
