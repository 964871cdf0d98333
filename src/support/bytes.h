#pragma once

#include "support/error.h"

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace abicheck {

class File;

static_assert(std::endian::native == std::endian::little, "device code is read as native integers");

/// The bounds-checked reader behind all raw access: a range of a file or of memory, cheap to copy.
/// Every access names its field, so that a damaged file's finding can too.
///
/// Files are read with pread, not mapped: a mapped file that shrinks raises SIGBUS, and its pages count as resident.
class Bytes {
public:
  Bytes() = default;
  /// Memory that outlives every copy.
  explicit Bytes(std::string_view memory) : memory_(memory.data()), size_(memory.size()) {}
  Bytes(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size);

  static Bytes owning(std::string content);
  /// Fresh memory, and where to fill it.
  static std::pair<Bytes, std::span<char>> allocate(std::uint64_t size, std::string_view field);

  std::uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// Where this range starts in its file.
  std::uint64_t origin() const { return origin_; }
  /// Null for memory.
  const File* file() const { return memory_ ? nullptr : static_cast<const File*>(owner_.get()); }

  bool holds(std::uint64_t offset, std::uint64_t size) const { return offset <= size_ && size <= size_ - offset; }
  void require(std::uint64_t offset, std::uint64_t size, std::string_view field) const {
    if (!holds(offset, size))
      throwPastEnd(offset, size, field);
  }

  Bytes slice(std::uint64_t offset, std::uint64_t size, std::string_view field) const {
    require(offset, size, field);
    Bytes part = *this;
    part.memory_ = memory_ ? memory_ + offset : nullptr;
    part.origin_ += offset;
    part.size_ = size;
    return part;
  }
  Bytes from(std::uint64_t offset, std::string_view field) const {
    return slice(offset, size_ - std::min(offset, size_), field);
  }
  Bytes atMost(std::uint64_t size) const { return slice(0, std::min(size, size_), ""); }

  void copy(std::uint64_t offset, std::span<char> buffer, std::string_view field) const {
    require(offset, buffer.size(), field);
    if (memory_)
      std::memcpy(buffer.data(), memory_ + offset, buffer.size());
    else
      copyFromFile(offset, buffer);
  }

  template <class Record> Record get(std::uint64_t offset, std::string_view field) const {
    Record record;
    copy(offset, {reinterpret_cast<char*>(&record), sizeof record}, field);
    return record;
  }

  /// The same bytes in memory.
  Bytes load(std::string_view field) const;
  /// Only for bytes in memory.
  std::string_view text() const { return {memory_, memory_ ? size_ : 0}; }
  /// The NUL-terminated string at `offset`, for bytes in memory.
  std::string_view stringAt(std::uint64_t offset, std::string_view field) const;
  /// The NUL-terminated string at `offset`, reading little more than it.
  std::string readString(std::uint64_t offset, std::string_view field) const;
  /// Where `needle` first occurs at or after `start`, or `size()`. Reads a block at a time.
  std::uint64_t find(std::string_view needle, std::uint64_t start = 0) const;

private:
  [[noreturn]] void throwPastEnd(std::uint64_t offset, std::uint64_t size, std::string_view field) const;
  void copyFromFile(std::uint64_t offset, std::span<char> buffer) const;

  /// The file when `memory_` is null; else whatever keeps the memory alive, if anything must.
  std::shared_ptr<const void> owner_;
  const char* memory_ = nullptr;
  std::uint64_t origin_ = 0;
  std::uint64_t size_ = 0;
};

constexpr std::uint64_t alignUp(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

} // namespace abicheck
