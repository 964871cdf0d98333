#include "support/file.h"

#include "support/error.h"

namespace abicheck {
namespace {

struct OpenFile {
  FileStatus status;
  Descriptor descriptor;
};

// Work moves from file to file, so one open file per thread is enough.
thread_local OpenFile lastOpened;

} // namespace

File::File(std::string path, Descriptor descriptor) : path_(std::move(path)), status_(descriptor.status()) {
  lastOpened = {status_, std::move(descriptor)};
}

File::File(Descriptor temporary) : path_("a temporary file"), temporary_(std::move(temporary)) {}

const Descriptor& File::descriptor() const {
  if (temporary_.number() >= 0)
    return temporary_;
  if (lastOpened.status != status_) {
    if (statusOf(path_) != status_)
      throwChanged();
    lastOpened = {status_, Descriptor::openForReading(path_)};
  }
  return lastOpened.descriptor;
}

void File::read(std::uint64_t offset, std::span<char> buffer) const {
  if (descriptor().readAt(offset, buffer, path_) != buffer.size())
    throwChanged();
}

Bytes openBytes(const std::string& path) {
  auto file = std::make_shared<const File>(path, Descriptor::openForReading(path));
  if (file->status().type != FileType::Regular)
    File::throwChanged();
  const std::uint64_t size = file->status().size;
  return {std::move(file), 0, size};
}

void File::throwChanged() {
  throw Error(Error::Kind::System, "the file changed while it was being checked");
}

} // namespace abicheck
