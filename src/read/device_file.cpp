#include "read/device_file.h"

#include "read/elf_file.h"
#include "read/fatbin.h"

namespace abicheck {

Module readDeviceModule(const Bytes& bytes, FileKind kind, Depth depth, ImageContent* content) {
  if (kind == FileKind::Fatbin)
    return readFatbin(bytes);
  Module module{.offset = bytes.origin()};
  Image& image =
      module.images.emplace_back(Image{.kind = ImageKind::Ptx, .unpackedSize = bytes.size(), .payload = bytes});
  if (kind != FileKind::Ptx)
    image.kind = kind == FileKind::Cubin ? ImageKind::Cubin : ImageKind::TextCubin;
  ImageContent read = readContent(image, depth);
  image.target = read.target;
  image.isa = read.isa;
  image.pointerBits = read.pointerBits;
  module.toolkit = read.toolkit;
  if (content)
    *content = std::move(read);
  return module;
}

} // namespace abicheck
