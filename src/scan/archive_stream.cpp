#include "scan/archive_stream.h"

#include "support/text.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

namespace abicheck {
namespace {

/// libarchive converts member names to the thread's locale, and drops those that the C locale cannot spell.
class Utf8Locale {
public:
  Utf8Locale() {
    static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = ::uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { ::uselocale(previous_); }

private:
  locale_t previous_;
};

std::string textOf(const char* text) {
  return text ? text : "";
}

} // namespace

ArchiveStream::ArchiveStream(Bytes bytes)
    : bytes_(std::move(bytes)), block_(Bytes::allocate(64 << 10, "")), archive_(archive_read_new(), archive_read_free) {
  if (!archive_)
    throw std::bad_alloc();
  archive* const stream = archive_.get();
  for (const auto enable :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_filter_lz4, archive_read_support_format_tar,
        archive_read_support_format_ar, archive_read_support_format_zip_seekable})
    // Anything but OK means that it would run an outside program to do the work.
    if (enable(stream) != ARCHIVE_OK)
      fail();
  archive_read_set_callback_data(stream, this);
  archive_read_set_read_callback(stream, [](archive*, void* data, const void** buffer) -> la_ssize_t {
    auto& self = *static_cast<ArchiveStream*>(data);
    const auto block = self.block_.second.first(
        std::min<std::uint64_t>(self.block_.second.size(), self.bytes_.size() - self.position_));
    try {
      self.bytes_.copy(self.position_, block, "");
    } catch (const Error& error) {
      self.inputError_ = error;
      return ARCHIVE_FATAL;
    }
    self.position_ += block.size();
    *buffer = block.data();
    return static_cast<la_ssize_t>(block.size());
  });
  archive_read_set_seek_callback(stream, [](archive*, void* data, la_int64_t offset, int whence) -> la_int64_t {
    auto& self = *static_cast<ArchiveStream*>(data);
    const std::uint64_t target =
        (whence == SEEK_END ? self.bytes_.size() : 0) + (whence == SEEK_CUR ? self.position_ : 0) + offset;
    if (target > self.bytes_.size())
      return ARCHIVE_FATAL;
    self.position_ = target;
    return static_cast<la_int64_t>(target);
  });
  archive_read_set_skip_callback(stream, [](archive*, void* data, la_int64_t request) -> la_int64_t {
    auto& self = *static_cast<ArchiveStream*>(data);
    const std::uint64_t skipped = std::min<std::uint64_t>(request, self.bytes_.size() - self.position_);
    self.position_ += skipped;
    return static_cast<la_int64_t>(skipped);
  });
  isArchive_ = archive_read_open1(stream) == ARCHIVE_OK;
  if (isArchive_)
    return;
  if (isZip() && !inputError_)
    throwDamaged("the zip file's directory", bytes_.size(), "is missing: the file is cut short");
  if (!contains(textOf(archive_error_string(stream)), "Unrecognized archive format"))
    fail();
}

bool ArchiveStream::isZip() const {
  return bytes_.atMost(2).load("").text() == "PK";
}

void ArchiveStream::fail() const {
  if (inputError_)
    throw Error(*inputError_);
  const std::string reason = textOf(archive_error_string(archive_.get()));
  if (contains(reason, "too much memory"))
    throwPastLimit("the window of its zstd compression, in MiB,", 128);
  const bool isLocked = contains(lowercase(reason), "encrypt") || contains(lowercase(reason), "passphrase");
  throw Error(isLocked ? Error::Kind::System : Error::Kind::Damaged,
              format("cannot unpack it: {}", reason.empty() ? "the data is cut short or corrupt" : trim(reason)));
}

std::optional<ArchiveStream::Entry> ArchiveStream::next() {
  const Utf8Locale locale;
  archive* const stream = archive_.get();
  archive_entry* raw = nullptr;
  const int status = archive_read_next_header(stream, &raw);
  if (status == ARCHIVE_EOF)
    return std::nullopt;
  // A warning is about a name's encoding or an attribute, and leaves the entry usable.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
    fail();
  Entry entry{textOf(archive_entry_pathname(raw)), FileType::Other, textOf(archive_entry_symlink(raw)),
              textOf(archive_entry_hardlink(raw))};
  const auto type = archive_entry_filetype(raw);
  if (type == AE_IFLNK)
    entry.type = FileType::Symlink;
  else if (type == AE_IFREG || !entry.hardlinkTarget.empty())
    entry.type = FileType::Regular;
  const bool isZipEntry = (archive_format(stream) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  const bool isPlain =
      isZipEntry ? contains(textOf(archive_format_name(stream)), "uncompressed") && archive_entry_is_encrypted(raw) == 0
                 : archive_entry_sparse_count(raw) == 0;
  if (entry.type == FileType::Regular && isPlain && archive_filter_count(stream) == 1)
    entry.stored =
        bytes_.slice(archive_filter_bytes(stream, 0), archive_entry_size(raw), format("member {}", entry.path));
  return entry;
}

std::size_t ArchiveStream::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const la_ssize_t count = archive_read_data(archive_.get(), buffer.data() + filled, buffer.size() - filled);
    if (count < 0)
      fail();
    if (count == 0)
      break;
    filled += count;
  }
  return filled;
}

} // namespace abicheck
