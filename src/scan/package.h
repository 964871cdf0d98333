#pragma once

#include "model/binary.h"
#include "read/identify.h"
#include "support/system.h"

#include <map>
#include <string>
#include <vector>

namespace abicheck {

struct PackageMember {
  FileType type = FileType::Regular;
  FileKind kind = FileKind::Unknown;
  /// Kept for binaries and for the files that label a package.
  Bytes bytes;
  std::string linkTarget;
};

/// A wheel, zip, tar, .conda or .deb, as a folder of its own. Nothing is written under a member's name.
struct Package {
  std::string location;
  /// By path inside the package. Packages inside it are folders here.
  std::map<std::string, PackageMember, std::less<>> members;
  /// Those inner packages.
  std::vector<std::string> inner;
  /// Paths here are the member's, or empty for the package itself.
  std::vector<Problem> problems;
  /// Some member is a binary, even if it could not be read to its end.
  bool holdsBinary = false;
  /// False for a compressed file that holds no archive.
  bool isArchive = false;
};

Package readPackage(const Bytes& bytes, std::string location);

} // namespace abicheck
