#include "scan/package.h"

#include "read/ptx.h"
#include "scan/archive_stream.h"
#include "support/collections.h"
#include "support/file.h"
#include "support/limits.h"
#include "support/parallel.h"
#include "support/paths.h"

#include <atomic>
#include <future>

namespace abicheck {
namespace {

/// The text files that say what a package is and how it loads.
bool isLabel(std::string_view path) {
  return path.ends_with(".dist-info/WHEEL") || path.ends_with(".dist-info/METADATA") ||
         path.ends_with("info/index.json") || fileName(path) == "control" || path.ends_with("package/package.json") ||
         contains(path, "etc/ld.so.conf.d/");
}

/// The inner archives of a .deb or .conda are how it is packed, not where its files go.
bool isWrapping(std::string_view name) {
  return name.starts_with("data.tar") || name.starts_with("control.tar") ||
         ((name.starts_with("pkg-") || name.starts_with("info-")) && name.ends_with(".tar.zst"));
}

using Members = std::vector<std::pair<std::string, PackageMember>>;

/// Members go end to end into one unnamed file per thread, so that even 50,000 of them need few descriptors.
class Spool {
public:
  Spool(std::atomic<std::uint64_t>& unpacked, std::uint64_t budget) : unpacked_(unpacked), budget_(budget) {}

  std::size_t read(ArchiveStream& stream, std::span<char> buffer) const {
    const std::size_t count = stream.read(buffer);
    if (unpacked_.fetch_add(count) + count > budget_)
      throwPastLimit("the unpacked size", budget_);
    return count;
  }

  Bytes keep(std::string_view start, ArchiveStream& stream) {
    if (!file_)
      file_ = std::make_shared<const File>(Descriptor::createTemporary());
    buffer_.resize(blockSize);
    spare_.resize(blockSize);
    const std::uint64_t first = end_;
    std::future<void> written = write(start);
    while (const std::size_t count = read(stream, buffer_)) {
      written.get();
      written = write({buffer_.data(), count});
      std::swap(buffer_, spare_);
    }
    written.get();
    return {file_, first, end_ - first};
  }

  void discard(ArchiveStream& stream) {
    buffer_.resize(blockSize);
    while (read(stream, buffer_) != 0) {
    }
  }

private:
  static constexpr std::size_t blockSize = 1 << 20;

  /// Writing costs as much as unpacking zstd, so a full block is written while the next is unpacked.
  std::future<void> write(std::string_view block) {
    const auto policy = block.size() == blockSize ? std::launch::async | std::launch::deferred : std::launch::deferred;
    return std::async(policy, [this, block, offset = std::exchange(end_, end_ + block.size())] {
      file_->descriptor().writeAt(offset, block);
    });
  }

  std::atomic<std::uint64_t>& unpacked_;
  std::uint64_t budget_;
  std::shared_ptr<const File> file_;
  std::uint64_t end_ = 0;
  /// Empty until needed: most members of a jar or a wheel are passed over.
  std::vector<char> buffer_;
  std::vector<char> spare_;
};

class Reader {
public:
  Reader(Package& package, std::uint64_t size)
      : package_(package), budget_((size * limits::packageRatio) + limits::packageAllowance) {}

  /// False if `bytes` is compressed and no archive.
  bool read(const Bytes& bytes, const std::string& folder, std::uint64_t depth) {
    Members members;
    bool isArchive = true;
    problems_.guarded([&] { return folder; },
                      [&] {
                        if (depth > limits::packageNesting)
                          throwPastLimit("the nesting of packages", limits::packageNesting);
                        const ArchiveStream probe(bytes);
                        isArchive = probe.isArchive();
                        constexpr std::uint64_t worthSharing = 1 << 20;
                        constexpr std::size_t readers = 4;
                        if (isArchive)
                          members = unpack(bytes, folder, probe.isZip() && bytes.size() > worthSharing ? readers : 1);
                      });
    for (auto& [path, member] : members) {
      const std::string full = joinPath(folder, path);
      if (member.type == FileType::Regular && !member.linkTarget.empty())
        if (const auto target = package_.members.find(joinPath(folder, member.linkTarget));
            target != package_.members.end())
          member = target->second;
      // pip installs a symlink as a text file that holds its target.
      if (member.type == FileType::Symlink && (folder.empty() ? package_.location : folder).ends_with(".whl"))
        member = {.bytes = Bytes::owning(member.linkTarget)};
      if (member.kind != FileKind::Package)
        add(full, std::move(member));
      else if (read(member.bytes, isWrapping(path) ? folder : full, depth + 1) && !isWrapping(path))
        package_.inner.push_back(full);
    }
    return isArchive;
  }

  bool sawBinary() const { return sawBinary_; }
  std::vector<Problem> problems() const { return problems_.sorted(); }

private:
  void add(const std::string& path, PackageMember member) {
    package_.members[path] = std::move(member);
    for (std::string_view folder = folderOf(path);
         folder != "." && package_.members.emplace(folder, PackageMember{FileType::Folder}).second;)
      folder = folderOf(folder);
  }

  static std::string confined(std::string_view name) {
    return normalPath("/" + replaceAll(name, "\\", "/")).erase(0, 1);
  }

  /// Each reader walks all headers, and unpacks the members that it reaches first.
  Members unpack(const Bytes& bytes, const std::string& folder, std::size_t readers) {
    std::atomic<std::size_t> unclaimed = 0;
    std::vector<std::map<std::size_t, Members::value_type>> shares(readers);
    parallelFor(readers, [&](std::size_t reader) {
      if (unclaimed == SIZE_MAX)
        return;
      problems_.guarded([&] { return folder; },
                        [&] {
                          ArchiveStream stream(bytes);
                          Spool spool(unpacked_, budget_);
                          for (std::size_t index = 0;
                               const auto entry = unclaimed == SIZE_MAX ? std::nullopt : stream.next(); ++index) {
                            if (std::size_t expected = index; !unclaimed.compare_exchange_strong(expected, index + 1))
                              continue;
                            if (++memberCount_ > limits::packageMembers)
                              throwPastLimit("the number of members", limits::packageMembers);
                            if (std::string path = confined(entry->path);
                                entry->type != FileType::Other && !path.empty())
                              shares[reader].try_emplace(index, path, readMember(stream, *entry, spool));
                          }
                        });
      unclaimed = SIZE_MAX;
    });
    for (std::size_t reader = 1; reader < readers; ++reader)
      shares[0].merge(shares[reader]);
    return mapped(shares[0], [](const auto& entry) { return entry.second; });
  }

  PackageMember readMember(ArchiveStream& stream, const ArchiveStream::Entry& entry, Spool& spool) {
    if (entry.type == FileType::Symlink || !entry.hardlinkTarget.empty())
      return {.type = entry.type,
              .linkTarget = entry.type == FileType::Symlink ? entry.symlinkTarget : confined(entry.hardlinkTarget)};
    if (entry.stored)
      return {.kind = identify(*entry.stored), .bytes = *entry.stored};
    std::string start(identifyingBytes, '\0');
    start.resize(spool.read(stream, start));
    const bool undecided = start.size() == identifyingBytes && opensAsPtx(start) == PtxOpening::NeedMore;
    const FileKind kind = identify(start, Bytes(start));
    if (kind != FileKind::Unknown && kind != FileKind::Package)
      sawBinary_ = true;
    if (!undecided && kind == FileKind::Unknown && !isLabel(entry.path)) {
      // In a tar stream the rest is unpacked anyway, and so counts against the limit.
      if (start.size() == identifyingBytes && !stream.isZip())
        spool.discard(stream);
      return {};
    }
    const Bytes bytes = spool.keep(start, stream);
    return {.kind = identify(start, bytes), .bytes = bytes};
  }

  Package& package_;
  std::uint64_t budget_;
  std::atomic<std::uint64_t> unpacked_ = 0;
  std::atomic<std::uint64_t> memberCount_ = 0;
  std::atomic<bool> sawBinary_ = false;
  ProblemList problems_;
};

} // namespace

Package readPackage(const Bytes& bytes, std::string location) {
  Package package{.location = std::move(location)};
  Reader reader(package, bytes.size());
  package.isArchive = reader.read(bytes, "", 0);
  package.problems = reader.problems();
  package.holdsBinary = reader.sawBinary();
  return package;
}

} // namespace abicheck
