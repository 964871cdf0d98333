#pragma once

#include "model/module.h"

#include <map>
#include <string>
#include <vector>

namespace abicheck {

struct MemberLayout {
  /// "inner.count" for a member of a member.
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool isFloat = false;
  bool operator==(const MemberLayout&) const = default;
};

struct TypeLayout {
  std::string name;
  /// 0 when the debug information does not settle it.
  std::uint64_t size = 0;
  /// An upper bound unless `isAlignmentStated`: packing leaves no trace where it moves nothing.
  std::uint64_t alignment = 1;
  bool isAlignmentStated = false;
  ValueKind kind = ValueKind::Unknown;
  std::vector<MemberLayout> members;
};

/// Parameter types by mangled kernel name.
using KernelTypes = std::multimap<std::string, std::vector<TypeLayout>>;

/// From the DWARF of a host file's launch stubs.
KernelTypes readHostKernelTypes(const Bytes& host);
/// From the DWARF of a cubin built with -G.
KernelTypes readDeviceKernelTypes(const Bytes& cubin);

} // namespace abicheck
