#include "support/bytes.h"

#include "support/file.h"
#include "support/limits.h"
#include "support/text.h"

namespace abicheck {

Bytes::Bytes(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
    : owner_(std::move(file)), origin_(offset), size_(size) {}

Bytes Bytes::owning(std::string content) {
  auto owner = std::make_shared<const std::string>(std::move(content));
  Bytes bytes(*owner);
  bytes.owner_ = std::move(owner);
  return bytes;
}

std::pair<Bytes, std::span<char>> Bytes::allocate(std::uint64_t size, std::string_view field) {
  if (size > limits::loadedBytes)
    throwPastLimit(format("the size of {} ({} bytes)", field, size), limits::loadedBytes);
  std::shared_ptr<char[]> owner(new char[size]);
  const std::span memory(owner.get(), size);
  Bytes bytes({memory.data(), size});
  bytes.owner_ = std::move(owner);
  return {std::move(bytes), memory};
}

Bytes Bytes::load(std::string_view field) const {
  if (memory_ || empty())
    return *this;
  auto [loaded, memory] = allocate(size_, field);
  copyFromFile(0, memory);
  loaded.origin_ = origin_;
  return loaded;
}

std::string_view Bytes::stringAt(std::uint64_t offset, std::string_view field) const {
  const std::size_t end = text().find('\0', offset);
  if (end == std::string_view::npos)
    throwDamaged(field, origin_ + offset, "runs past the end of its table");
  return text().substr(offset, end - offset);
}

std::string Bytes::readString(std::uint64_t offset, std::string_view field) const {
  return std::string(slice(offset, find({"\0", 1}, offset) - offset + 1, field).load(field).stringAt(0, field));
}

std::uint64_t Bytes::find(std::string_view needle, std::uint64_t start) const {
  // Blocks grow, because most searches end within a few bytes and the rest cover megabytes.
  constexpr std::uint64_t largestBlock = 128 << 10;
  for (std::uint64_t block = 256; start < size_; start += block, block = std::min(block * 8, largestBlock)) {
    const Bytes window = from(start, "").atMost(block + needle.size()).load("");
    if (const void* hit = ::memmem(window.memory_, window.size_, needle.data(), needle.size()))
      return start + (static_cast<const char*>(hit) - window.memory_);
  }
  return size_;
}

void Bytes::throwPastEnd(std::uint64_t offset, std::uint64_t size, std::string_view field) const {
  throwDamaged(field, origin_ + offset,
               offset > size_ ? format("lies past the end, at {:#x}", origin_ + size_)
                              : format("needs {}, and only {} are left", counted(size, "byte"), size_ - offset));
}

void Bytes::copyFromFile(std::uint64_t offset, std::span<char> buffer) const {
  if (!buffer.empty())
    file()->read(origin_ + offset, buffer);
}

} // namespace abicheck
