#pragma once

#include "support/bytes.h"
#include "support/system.h"

#include <memory>
#include <optional>
#include <span>
#include <string>

struct archive;

namespace abicheck {

/// libarchive, reading from `Bytes`.
class ArchiveStream {
public:
  struct Entry {
    std::string path;
    FileType type = FileType::Other;
    std::string symlinkTarget;
    std::string hardlinkTarget;
    /// The content in place, where it is stored as it is.
    std::optional<Bytes> stored;
  };

  explicit ArchiveStream(Bytes bytes);
  ArchiveStream(const ArchiveStream&) = delete;
  ArchiveStream& operator=(const ArchiveStream&) = delete;

  /// False when no archive format is recognised, as in a compressed text file.
  bool isArchive() const { return isArchive_; }
  /// Whether members can be skipped without being unpacked.
  bool isZip() const;
  std::optional<Entry> next();
  /// Fills `buffer` from the current entry; less at its end.
  std::size_t read(std::span<char> buffer);

private:
  [[noreturn]] void fail() const;

  Bytes bytes_;
  std::uint64_t position_ = 0;
  std::pair<Bytes, std::span<char>> block_;
  std::optional<Error> inputError_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool isArchive_ = false;
};

} // namespace abicheck
