#include "scan/file_tree.h"

#include "support/file.h"
#include "support/limits.h"
#include "support/paths.h"

#include <algorithm>

namespace abicheck {

FileTree::FileTree(const std::string& sysroot) {
  if (sysroot.empty())
    return;
  if (statusOf(sysroot).type != FileType::Folder)
    throwUsage(format("--sysroot {} is not a folder", sysroot));
  sysroot_ = realPath(sysroot).value_or(sysroot);
  if (sysroot_ == "/")
    sysroot_.clear();
}

void FileTree::mount(Package package) {
  std::ranges::sort(package.inner);
  std::string location = package.location;
  packages_.emplace(std::move(location), std::move(package));
}

const Package* FileTree::mountOf(std::string_view location) const {
  for (; !packages_.empty() && location.size() > 1; location = folderOf(location))
    if (const auto found = packages_.find(location); found != packages_.end())
      return &found->second;
  return nullptr;
}

std::string FileTree::packageOf(std::string_view location) const {
  const Package* package = mountOf(folderOf(location));
  if (!package)
    return "";
  for (location = folderOf(location); location != package->location; location = folderOf(location))
    if (std::ranges::binary_search(package->inner, location.substr(package->location.size() + 1)))
      break;
  return std::string(location);
}

const PackageMember& FileTree::entryAt(const std::string& location) const {
  return entries_.get(location, [&]() -> PackageMember {
    if (const Package* package = mountOf(location)) {
      if (location == package->location)
        return {FileType::Folder};
      const auto member = package->members.find(std::string_view(location).substr(package->location.size() + 1));
      return member == package->members.end() ? PackageMember{FileType::Missing} : member->second;
    }
    const FileType type = statusOfLink(location).type;
    return {.type = type, .linkTarget = type == FileType::Symlink ? readLink(location) : ""};
  });
}

FileTree::Node FileTree::step(const Node& folder, std::string_view name, int& linksLeft) const {
  if (folder.type != FileType::Folder)
    return {};
  if (name == "." || name.empty())
    return folder;
  if (name == "..") {
    // A package is a root: leaving it must not land among the files that happen to lie beside it.
    if (packages_.contains(folder.location))
      return {};
    return {folder.location == sysroot_ ? sysroot_ : std::string(folderOf(folder.location)), FileType::Folder};
  }
  std::string location = joinPath(folder.location, name);
  const PackageMember& entry = entryAt(location);
  if (entry.type != FileType::Symlink)
    return {std::move(location), entry.type};
  if (--linksLeft < 0)
    return {};
  if (!entry.linkTarget.starts_with('/'))
    return follow(joinPath(folder.location, entry.linkTarget), linksLeft);
  const std::string package = packageOf(location);
  return follow((package.empty() && isWithin(location, sysroot_) ? sysroot_ : package) + entry.linkTarget, linksLeft);
}

FileTree::Node FileTree::follow(std::string_view path, int& linksLeft) const {
  Node node{"/", FileType::Folder};
  for (const std::string_view name : split(path, "/"))
    node = step(node, name, linksLeft);
  return node;
}

const FileTree::Node& FileTree::resolve(const std::string& path) const {
  return nodes_.get(path, [&] {
    constexpr std::size_t longestPath = 4096;
    int linksLeft = 40; // as in Linux
    if (path.size() > longestPath || !path.starts_with('/'))
      return Node();
    return path == "/" ? Node{"/", FileType::Folder}
                       : step(resolve(std::string(folderOf(path))), fileName(path), linksLeft);
  });
}

const std::vector<std::string>& FileTree::list(const std::string& folder) const {
  const Node& node = resolve(folder);
  return listings_.get(node.location, [&] {
    std::vector<std::string> names;
    if (node.type != FileType::Folder)
      return names;
    if (const Package* package = mountOf(node.location)) {
      const std::string prefix = (node.location + "/").substr(package->location.size() + 1);
      for (auto member = package->members.lower_bound(prefix);
           member != package->members.end() && member->first.starts_with(prefix); ++member)
        if (member->first.find('/', prefix.size()) == std::string::npos)
          names.push_back(member->first.substr(prefix.size()));
      return names;
    }
    try {
      for (FolderEntry& entry : listFolder(node.location))
        names.push_back(std::move(entry.name));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a loader passes over such a folder too
    }
    std::ranges::sort(names);
    return names;
  });
}

std::optional<std::string> FileTree::findIgnoringCase(const std::string& folder, std::string_view name) const {
  const auto& names = foldedListings_.get(folder, [&] {
    std::map<std::string, std::string> folded;
    for (const std::string& entry : list(folder))
      folded.emplace(lowercase(entry), entry);
    return folded;
  });
  const auto found = names.find(lowercase(name));
  return found == names.end() ? std::nullopt : std::optional(joinPath(folder, found->second));
}

Bytes FileTree::open(const std::string& path) const {
  const Node& node = resolve(path);
  if (node.type != FileType::Regular)
    throw Error(Error::Kind::System, format("cannot read {}: there is no such file", display(path)));
  if (mountOf(node.location))
    return entryAt(node.location).bytes;
  return openBytes(node.location);
}

std::string FileTree::readText(const std::string& path) const {
  try {
    return resolve(path).type == FileType::Regular
               ? decodeText(open(path).atMost(limits::documentBytes).load(path).text())
               : "";
  } catch (const Error&) {
    return "";
  }
}

std::string FileTree::display(std::string_view path) const {
  if (const std::string package = packageOf(path); !package.empty()) {
    const std::string outer = display(package);
    const std::size_t open =
        outer.size() - (packageOf(package).empty() ? 0 : outer.size() - 1 - outer.find_last_not_of(')'));
    return format("{}({}){}", outer.substr(0, open), path.substr(package.size() + 1), outer.substr(open));
  }
  const std::string normal =
      contains(path, "/.") && resolve(normalPath(path)).location == resolve(std::string(path)).location
          ? normalPath(path)
          : std::string(path);
  return isWithin(normal, currentFolder()) && currentFolder() != "/" ? relativePath(normal, currentFolder()) : normal;
}

} // namespace abicheck
