#include "scan/walk.h"

#include "support/collections.h"
#include "support/parallel.h"
#include "support/paths.h"
#include "support/system.h"

#include <set>

namespace abicheck {
namespace {

struct Folder {
  std::string path;
  std::string location;
};

struct Listing {
  std::vector<WalkedFile> files;
  std::vector<Folder> folders;
  std::vector<Folder> linkedFolders;
  std::vector<Problem> problems;
};

/// Version control, and the programs that CMake builds to probe its compilers.
bool isNoPartOfABuild(std::string_view parent, std::string_view name) {
  if (fileName(parent) == "CMakeFiles")
    return parseDotted(name.substr(0, name.find('-'))).size() == 3 || name == "CMakeTmp" || name == "CMakeScratch" ||
           name == "CheckCUDA" || name.starts_with("_CMake");
  return name == ".git" || name == ".hg" || name == ".svn";
}

Listing list(const Folder& folder, const std::vector<PathPattern>& excludes) {
  Listing listing;
  std::vector<FolderEntry> entries;
  try {
    entries = listFolder(folder.path);
  } catch (const Error& error) {
    listing.problems.push_back({error.kind(), folder.path, error.what()});
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  for (const FolderEntry& entry : entries) {
    Folder child{joinPath(folder.path, entry.name), joinPath(folder.location, entry.name)};
    if (findIf(excludes, [&](const PathPattern& pattern) { return pattern.matches(child.path); }))
      continue;
    const bool isSymlink = entry.type == FileType::Symlink;
    const FileType type = isSymlink ? statusOf(child.location).type : entry.type;
    if (type == FileType::Regular) {
      listing.files.push_back({std::move(child.path), std::move(child.location), isSymlink});
    } else if (type == FileType::Folder && !isNoPartOfABuild(folder.location, entry.name)) {
      if (!isSymlink)
        listing.folders.push_back(std::move(child));
      // A link to a folder above would pull in everything beside what was asked for.
      else if (const auto target = realPath(child.location); target && !isWithin(folder.location, *target))
        listing.linkedFolders.push_back({std::move(child.path), *target});
    }
  }
  return listing;
}

} // namespace

Walk walk(const std::vector<std::string>& paths, const std::vector<PathPattern>& excludes) {
  Walk result;
  std::vector<Folder> level;
  for (const std::string& path : paths) {
    const FileStatus status = statusOf(path);
    if (status.type == FileType::Missing)
      throwSystem("read", path, status.error);
    if (status.type == FileType::Folder)
      level.push_back(
          {path.substr(0, std::max<std::size_t>(path.find_last_not_of('/') + 1, 1)), realPath(path).value_or(path)});
    else if (status.type == FileType::Regular)
      result.files.push_back({path, joinPath(realPath(std::string(folderOf(path))).value_or(""), fileName(path)),
                              statusOfLink(path).type == FileType::Symlink, true});
    else
      throwUsage(format("{} is neither a regular file nor a folder", path));
  }
  // Linked folders wait until the real ones are done, so that a file is shown by its own path.
  std::set<std::string> visited;
  std::vector<Folder> linked;
  while (!level.empty()) {
    std::erase_if(level, [&](const Folder& folder) { return !visited.insert(folder.location).second; });
    std::vector<Listing> listings = parallelMapped(level, [&](const Folder& folder) { return list(folder, excludes); });
    level.clear();
    for (Listing& listing : listings) {
      std::ranges::move(listing.files, std::back_inserter(result.files));
      appendAll(result.problems, listing.problems);
      appendAll(level, listing.folders);
      appendAll(linked, listing.linkedFolders);
    }
    if (level.empty())
      level.swap(linked);
  }
  return result;
}

} // namespace abicheck
