#pragma once

#include "model/binary.h"
#include "support/glob.h"

#include <string>
#include <vector>

namespace abicheck {

struct WalkedFile {
  /// As reports show it.
  std::string path;
  /// Absolute, with the last name as it was met.
  std::string name;
  bool isSymlink = false;
  bool named = false;
};

struct Walk {
  std::vector<WalkedFile> files;
  std::vector<Problem> problems;
};

/// Lists the regular files at and below `paths`, in a fixed order. Throws if one of `paths` is missing.
Walk walk(const std::vector<std::string>& paths, const std::vector<PathPattern>& excludes);

} // namespace abicheck
