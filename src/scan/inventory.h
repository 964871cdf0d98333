#pragma once

#include "model/binary.h"
#include "scan/file_tree.h"
#include "support/glob.h"

#include <atomic>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

namespace abicheck {

struct WalkedFile;

struct ScanOptions {
  std::vector<std::string> paths;
  std::vector<PathPattern> excludes;
  std::string sysroot;
  /// Counts the files opened, for a progress line.
  std::atomic<std::size_t>* progress = nullptr;
};

/// The binaries under the paths being checked, each read once, and any other file that a loader asks for.
class Inventory {
public:
  explicit Inventory(const ScanOptions& options);

  const FileTree& tree() const { return tree_; }
  /// Named files first, then by path.
  const std::vector<const InputFile*>& files() const { return files_; }
  /// Those of `files`, in the same order.
  const std::vector<const Binary*>& binaries() const { return binaries_; }
  /// Folders and files that could not be opened, and damaged packages.
  const std::vector<Problem>& problems() const { return problems_; }
  /// Compressed files met in folders that are damaged, and show no sign of being software.
  const std::vector<Problem>& damagedData() const { return damagedData_; }
  /// CMake's link.txt and Ninja's build.ninja files.
  const std::vector<std::string>& buildScripts() const { return buildScripts_; }
  /// Null if there is no such file. A file that is no binary comes back with none.
  const InputFile* fileAt(const std::string& path) const;

private:
  struct Sighting;

  void addPackages(const std::vector<Sighting>& packages, const ScanOptions& options, std::vector<Sighting>& sightings);
  void readAll(std::vector<Sighting> sightings);
  void read(InputFile& file, const Bytes& bytes, FileKind kind) const;

  FileTree tree_;
  std::deque<InputFile> scanned_;
  std::unordered_map<std::string, const InputFile*> byLocation_;
  std::vector<const InputFile*> files_;
  std::vector<const Binary*> binaries_;
  std::vector<Problem> problems_;
  std::vector<Problem> damagedData_;
  std::vector<std::string> buildScripts_;
  Memo<std::string, std::unique_ptr<InputFile>> others_;
};

} // namespace abicheck
