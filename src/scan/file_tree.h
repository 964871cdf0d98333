#pragma once

#include "scan/package.h"
#include "support/lazy.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace abicheck {

/// The files as the target sees them: this machine's, with packages as folders, and with absolute symlinks kept
/// inside the sysroot or package that holds them. All paths are absolute, and answers are remembered.
class FileTree {
public:
  struct Node {
    /// With no symlinks.
    std::string location;
    FileType type = FileType::Missing;
  };

  explicit FileTree(const std::string& sysroot);

  /// Only before the first question.
  void mount(Package package);

  const Node& resolve(const std::string& path) const;
  bool exists(const std::string& path) const { return resolve(path).type != FileType::Missing; }
  /// Sorted; empty for what is not a readable folder.
  const std::vector<std::string>& list(const std::string& folder) const;
  /// The entry of `folder` called `name` in any case, or nothing.
  std::optional<std::string> findIgnoringCase(const std::string& folder, std::string_view name) const;
  Bytes open(const std::string& path) const;
  /// Empty for a file that is absent or unreadable.
  std::string readText(const std::string& path) const;

  const std::string& sysroot() const { return sysroot_; }
  /// Where an absolute path of the target is.
  std::string inSysroot(std::string_view path) const { return sysroot_ + std::string(path); }
  /// The innermost package that holds `location`, or nothing.
  std::string packageOf(std::string_view location) const;
  const std::map<std::string, Package, std::less<>>& packages() const { return packages_; }
  /// As reports show it: from the current folder if below it, and "pkg.whl(lib/x.so)".
  std::string display(std::string_view path) const;

private:
  const Package* mountOf(std::string_view location) const;
  Node follow(std::string_view path, int& linksLeft) const;
  Node step(const Node& folder, std::string_view name, int& linksLeft) const;
  const PackageMember& entryAt(const std::string& location) const;

  std::string sysroot_;
  std::map<std::string, Package, std::less<>> packages_;
  Memo<std::string, PackageMember> entries_;
  Memo<std::string, Node> nodes_;
  Memo<std::string, std::vector<std::string>> listings_;
  Memo<std::string, std::map<std::string, std::string>> foldedListings_;
};

} // namespace abicheck
