// A fatbin is a 16-byte header and then entries, each a header and a payload, with no count and no terminator.
// NVIDIA does not document the entry header: its layout is reverse-engineered, and the same from CUDA 9.2 to 13.2.
#include "read/fatbin.h"

#include "support/limits.h"

#include <array>

namespace abicheck {
namespace {

struct ContainerHeader {
  std::array<char, 4> magic;
  std::uint16_t version;
  std::uint16_t headerSize;
  std::uint64_t entriesSize;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t formatVersion;
  std::uint32_t headerSize;
  std::uint64_t payloadSize;
  std::uint32_t compressedSize;
  std::uint32_t optionsOffset;
  std::uint16_t minor;
  std::uint16_t major;
  std::uint32_t architecture;
  std::uint32_t identifierOffset;
  std::uint32_t identifierSize;
  std::uint64_t flags;
  // The early toolkits' headers end here.
  std::uint64_t obfuscationKey;
  std::uint64_t unpackedSize;
};

static_assert(sizeof(ContainerHeader) == fatbinHeaderSize && sizeof(EntryHeader) == 64);
constexpr std::uint32_t shortestEntryHeader = 48;

enum Flag : std::uint32_t {
  Is64Bit = 0x1,
  Debug = 0x2,
  Zlib = 0x1000,
  Lz4 = 0x2000,
  OtherCompression = 0x4000,
  Zstd = 0x8000,
  Specific = 0x100000,
  Family = 0x200000,
};

ImageKind kindOf(std::uint16_t kind) {
  switch (kind) {
  case 1: return ImageKind::Ptx;
  case 2: return ImageKind::Cubin;
  case 4: return ImageKind::TextCubin;
  case 8: return ImageKind::Lto;
  case 0x80: return ImageKind::TileIr;
  default: return ImageKind::Unknown;
  }
}

Compression compressionOf(std::uint64_t flags) {
  switch (flags & (Zlib | Lz4 | OtherCompression | Zstd)) {
  case 0: return Compression::None;
  case Zlib: return Compression::Zlib;
  case Lz4: return Compression::Lz4;
  case Zstd: return Compression::Zstd;
  default: return Compression::Unknown;
  }
}

void describe(Image& image, const EntryHeader& entry, Bytes payload) {
  image.kind = kindOf(entry.kind);
  image.compression = compressionOf(entry.flags);
  image.debug = (entry.flags & Debug) != 0;
  image.lacksOptions = image.kind == ImageKind::Ptx && entry.optionsOffset == 0 && entry.headerSize >= sizeof entry;
  image.pointerBits = (entry.flags & Is64Bit) != 0 ? 64 : 32;
  image.target.number = static_cast<int>(std::min(entry.architecture, 999U));
  if ((entry.flags & (Specific | Family)) != 0)
    image.target.suffix = (entry.flags & Specific) != 0 ? Sm::Suffix::Specific : Sm::Suffix::Family;
  if (image.kind == ImageKind::Ptx)
    image.isa = {entry.major, entry.minor};
  else if (image.kind == ImageKind::Cubin)
    image.cubinAbi = entry.minor;
  const bool isPacked = image.compression != Compression::None;
  image.unpackedSize = isPacked ? entry.unpackedSize : entry.payloadSize;
  image.payload = isPacked && entry.compressedSize != 0
                      ? payload.slice(0, entry.compressedSize, "a fatbin entry's compressed data")
                      : std::move(payload);
}

std::uint64_t sizeOf(const ContainerHeader& header, std::uint64_t offset) {
  if (std::string_view(header.magic.data(), header.magic.size()) != fatbinMagic)
    throwDamaged("the fatbin magic number", offset, "is missing");
  if (header.version != 1)
    throwDamaged("the fatbin version", offset + 4, format("is {}, not 1", header.version));
  if (header.headerSize != fatbinHeaderSize)
    throwDamaged("the fatbin header size", offset + 6, format("is {}, not 16", header.headerSize));
  return fatbinHeaderSize + std::min<std::uint64_t>(header.entriesSize, INT64_MAX);
}

/// Each read of a file is a system call, so the first entry's header comes with the container's.
struct Opening {
  ContainerHeader container;
  EntryHeader entry;
};

template <class Record>
Record getPadded(const Bytes& bytes, std::uint64_t offset, std::uint64_t least, std::string_view field) {
  bytes.require(offset, least, field);
  Record record{};
  bytes.copy(offset, {reinterpret_cast<char*>(&record), std::min<std::uint64_t>(sizeof record, bytes.size() - offset)},
             field);
  return record;
}

Module readContainer(const Bytes& bytes, const Opening& opening) {
  const Bytes container = bytes.slice(0, sizeOf(opening.container, bytes.origin()), "the fatbin container");
  Module module{.inContainer = true, .offset = bytes.origin()};
  module.images.reserve(2);
  for (std::uint64_t offset = fatbinHeaderSize; offset < container.size();) {
    constexpr std::string_view field = "a fatbin entry's header";
    container.require(offset, shortestEntryHeader, field);
    const auto entry = offset == fatbinHeaderSize
                           ? opening.entry
                           : getPadded<EntryHeader>(container, offset, shortestEntryHeader, field);
    if (entry.headerSize < shortestEntryHeader)
      throwDamaged("a fatbin entry's header size", container.origin() + offset + 4,
                   format("is only {}", entry.headerSize));
    if (module.images.size() == limits::imagesPerFile)
      throwPastLimit("the number of images", limits::imagesPerFile);
    offset += entry.headerSize;
    describe(module.images.emplace_back(), entry,
             container.slice(offset, entry.payloadSize, "a fatbin entry's payload"));
    offset += entry.payloadSize;
  }
  return module;
}

/// Linkers pad between containers, and PE pads the section.
std::uint64_t skipZeros(const Bytes& section, std::uint64_t offset) {
  for (; offset < section.size(); offset += 4096)
    if (const std::size_t zeros = section.from(offset, "").atMost(4096).load("").text().find_first_not_of('\0');
        zeros != std::string_view::npos)
      return offset + zeros;
  return section.size();
}

} // namespace

std::uint64_t fatbinSize(const Bytes& bytes) {
  return sizeOf(bytes.get<ContainerHeader>(0, "the fatbin header"), bytes.origin());
}

Module readFatbin(const Bytes& bytes) {
  return readContainer(bytes, getPadded<Opening>(bytes, 0, fatbinHeaderSize, "the fatbin header"));
}

void readFatbinSection(const Bytes& section, std::string_view name, Placement placement, std::vector<Module>& modules) {
  std::uint64_t images = 0;
  for (std::uint64_t offset = 0; offset < section.size();) {
    const auto opening = getPadded<Opening>(section, offset, 1, "");
    if (opening.container.magic[0] == '\0') {
      offset = skipZeros(section, offset);
      continue;
    }
    Module module = readContainer(section.from(offset, ""), opening);
    module.section = name;
    module.placement = placement;
    images += std::max<std::size_t>(module.images.size(), 1);
    if (images > limits::imagesPerFile)
      throwPastLimit("the number of images", limits::imagesPerFile);
    modules.push_back(std::move(module));
    offset += fatbinHeaderSize + opening.container.entriesSize;
  }
}

} // namespace abicheck
