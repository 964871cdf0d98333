#include "scan/inventory.h"

#include "read/input_file.h"
#include "scan/walk.h"
#include "support/collections.h"
#include "support/file.h"
#include "support/parallel.h"
#include "support/paths.h"

#include <tuple>

namespace abicheck {

namespace {

/// For an archive too damaged to show what it holds, the name is the only evidence left.
bool isNamedAsSoftware(std::string_view path) {
  return path.ends_with(".whl") || path.ends_with(".conda") || path.ends_with(".deb") || path.ends_with(".jar");
}

} // namespace

/// One name of a recognised file.
struct Inventory::Sighting {
  WalkedFile walked;
  std::string location;
  Bytes bytes;
  FileKind kind = FileKind::Unknown;

  /// The same for all hard and symbolic links to a file, on disk or in a package.
  auto identity() const {
    const File* file = bytes.file();
    return std::tuple(file->status().identity, file->status().type == FileType::Missing ? file : nullptr,
                      bytes.origin(), bytes.size());
  }
};

Inventory::Inventory(const ScanOptions& options) : tree_(options.sysroot) {
  Walk walked = walk(options.paths, options.excludes);
  problems_ = std::move(walked.problems);
  const ProblemList unreadable;
  const auto sight = [&](const WalkedFile& file) -> std::unique_ptr<Sighting> {
    if (options.progress)
      options.progress->fetch_add(1, std::memory_order_relaxed);
    // Inside the sysroot, a symlink is followed as the target would follow it.
    const bool isRerooted = file.isSymlink && isWithin(file.name, tree_.sysroot());
    const std::string& path = isRerooted ? tree_.resolve(file.name).location : file.name;
    if (path.empty() || (isRerooted && !tree_.exists(path)))
      return nullptr;
    const Bytes bytes = openBytes(path);
    const FileKind kind = identify(bytes);
    if (kind == FileKind::Unknown)
      return nullptr;
    return std::make_unique<Sighting>(
        Sighting{file, file.isSymlink ? realPath(path).value_or(path) : path, bytes, kind});
  };
  std::vector<Sighting> sightings;
  std::vector<Sighting> packages;
  for (const auto& sighting : parallelMapped(walked.files, [&](const WalkedFile& file) {
         return unreadable.guarded([&] { return file.path; }, [&] { return sight(file); });
       }))
    if (sighting)
      (sighting->kind == FileKind::Package ? packages : sightings).push_back(std::move(*sighting));
  appendAll(problems_, unreadable.sorted());
  for (const WalkedFile& file : walked.files)
    if (file.name.ends_with(".dir/link.txt") || file.name.ends_with("/build.ninja"))
      buildScripts_.push_back(file.name);
  addPackages(packages, options, sightings);
  readAll(std::move(sightings));
}

void Inventory::addPackages(const std::vector<Sighting>& packages, const ScanOptions& options,
                            std::vector<Sighting>& sightings) {
  std::vector<Package> opened =
      parallelMapped(packages, [](const Sighting& package) { return readPackage(package.bytes, package.location); });
  for (std::size_t index = 0; index < opened.size(); ++index) {
    const Sighting& sighting = packages[index];
    if (!opened[index].isArchive || tree_.packages().contains(sighting.location))
      continue;
    tree_.mount(std::move(opened[index]));
    const Package& package = tree_.packages().at(sighting.location);
    const std::size_t shownLength = tree_.display(sighting.location).size();
    const auto pathOf = [&](const std::string& member) {
      return member.empty()
                 ? sighting.walked.path
                 : sighting.walked.path + tree_.display(joinPath(sighting.location, member)).substr(shownLength);
    };
    const std::size_t before = sightings.size();
    for (const auto& [name, member] : package.members) {
      if (member.kind == FileKind::Unknown)
        continue;
      const std::string location = joinPath(sighting.location, name);
      if (const std::string path = pathOf(name);
          !findIf(options.excludes, [&](const PathPattern& pattern) { return pattern.matches(path); }))
        sightings.push_back({{path, location}, location, member.bytes, member.kind});
    }
    const bool isSoftware = sighting.walked.named || package.holdsBinary || sightings.size() > before ||
                            isNamedAsSoftware(sighting.location);
    for (const Problem& problem : package.problems) {
      const bool matters = problem.kind == Error::Kind::PastLimit ||
                           (problem.path.empty() ? isSoftware : isNamedAsSoftware(problem.path));
      (matters ? problems_ : damagedData_).push_back({problem.kind, pathOf(problem.path), problem.message});
    }
  }
}

void Inventory::readAll(std::vector<Sighting> sightings) {
  const auto order = [](const Sighting& sighting) {
    return std::tuple(!sighting.walked.named, sighting.walked.isSymlink, std::string_view(sighting.walked.path));
  };
  std::ranges::sort(sightings, {}, order);
  std::map<decltype(sightings[0].identity()), InputFile*> byIdentity;
  std::vector<std::pair<InputFile*, const Sighting*>> work;
  for (const Sighting& sighting : sightings) {
    InputFile*& file = byIdentity[sighting.identity()];
    if (!file) {
      file = &scanned_.emplace_back();
      file->path = sighting.walked.path;
      file->location = sighting.location;
      file->named = sighting.walked.named;
      files_.push_back(file);
      work.emplace_back(file, &sighting);
    }
    // A file named on the command line is loaded by that name.
    if (sighting.walked.named || !file->named)
      file->names.push_back(sighting.walked.name);
    byLocation_.emplace(sighting.location, file);
  }
  // Largest first, so that no core is left with one big file at the end.
  std::ranges::stable_sort(work, std::greater(), [](const auto& item) { return item.second->bytes.size(); });
  std::atomic<std::size_t> next = 0;
  parallelFor(work.size(), [&](std::size_t) {
    const auto& [file, sighting] = work[next++];
    read(*file, sighting->bytes, sighting->kind);
  });
  for (const InputFile* file : files_)
    for (const auto& binary : file->binaries)
      binaries_.push_back(binary.get());
}

void Inventory::read(InputFile& file, const Bytes& bytes, FileKind kind) const {
  readInputFile(file, bytes, kind, [&](const std::string& member) {
    const std::string path = joinPath(folderOf(file.location), member);
    if (!tree_.exists(path))
      throw Error(Error::Kind::Damaged, "this member of a thin archive no longer exists");
    return tree_.open(path);
  });
}

const InputFile* Inventory::fileAt(const std::string& path) const {
  const FileTree::Node& node = tree_.resolve(path);
  if (node.type != FileType::Regular)
    return nullptr;
  if (const auto scanned = byLocation_.find(node.location); scanned != byLocation_.end())
    return scanned->second;
  return others_
      .get(node.location,
           [&] {
             auto file = std::make_unique<InputFile>();
             file->path = tree_.display(node.location);
             file->location = node.location;
             file->problems.guarded([&] { return file->path; },
                                    [&] {
                                      const Bytes bytes = tree_.open(node.location);
                                      read(*file, bytes, identify(bytes));
                                    });
             return file;
           })
      .get();
}

} // namespace abicheck
