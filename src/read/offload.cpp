// The section is a row of records, each with one image and string pairs that give its triple and architecture.
#include "read/offload.h"

#include "read/device_file.h"
#include "support/collections.h"

#include <array>

namespace abicheck {
namespace {

struct Header {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint64_t size;
  std::uint64_t entryOffset;
  std::uint64_t entrySize;
};

struct Entry {
  std::uint16_t imageKind;
  std::uint16_t offloadKind;
  std::uint32_t flags;
  std::uint64_t pairsOffset;
  std::uint64_t pairCount;
  std::uint64_t imageOffset;
  std::uint64_t imageSize;
};

constexpr std::uint32_t offloadMagic = 0xAD10FF10;
constexpr std::string_view field = "an offload record";

std::string valueOf(std::string_view key, const Bytes& record, const Entry& entry) {
  constexpr std::uint64_t mostPairs = 64;
  for (std::uint64_t index = 0; index < std::min(entry.pairCount, mostPairs); ++index) {
    const auto pair = record.from(entry.pairsOffset, field).get<std::array<std::uint64_t, 2>>(index * 16, field);
    if (record.readString(pair[0], field) == key)
      return record.readString(pair[1], field);
  }
  return "";
}

std::vector<Image> imagesOf(const Bytes& record, const Header& header) {
  if (header.version != 1)
    return {Image()};
  const auto entry = record.get<Entry>(header.entryOffset, field);
  const std::string triple = valueOf("triple", record, entry);
  if (!triple.starts_with("nvptx"))
    return {};
  // clang labels a cubin as a plain object, so the content decides.
  const Bytes payload = record.slice(entry.imageOffset, entry.imageSize, "an offload image");
  if (const FileKind kind = identify(payload); isDeviceCode(kind))
    return readDeviceModule(payload, kind).images;
  return {{.kind = ImageKind::Lto,
           .target = Sm::parse(valueOf("arch", record, entry)).value_or(Sm()),
           .pointerBits = triple.starts_with("nvptx64") ? 64 : 32,
           .unpackedSize = payload.size(),
           .payload = payload}};
}

} // namespace

void readOffloadSection(const Bytes& section, std::string_view name, Placement placement,
                        std::vector<Module>& modules) {
  const std::size_t first = modules.size();
  for (std::uint64_t offset = 0; section.holds(offset, sizeof(Header));) {
    const auto header = section.get<Header>(offset, field);
    if (header.magic == 0) {
      offset += 8;
      continue;
    }
    if (header.magic != offloadMagic || header.size < sizeof header)
      throwDamaged(field, section.origin() + offset, "has no valid header");
    for (Image& image : imagesOf(section.slice(offset, header.size, field), header)) {
      // Nothing marks where one source file's records end, but its targets do not repeat.
      const auto repeats = [&](const Image& other) { return other.kind == image.kind && other.target == image.target; };
      if (modules.size() == first || findIf(modules.back().images, repeats))
        modules.push_back({std::string(name), placement, true, section.origin() + offset});
      modules.back().images.push_back(std::move(image));
    }
    offset += alignUp(header.size, 8);
  }
}

} // namespace abicheck
