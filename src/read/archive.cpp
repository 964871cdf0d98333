#include "read/host_formats.h"
#include "read/llvm_bridge.h"

#include <llvm/Object/Archive.h>

namespace abicheck {

Bytes readArchiveMembers(const Bytes& bytes, std::vector<ArchiveMember>& members) {
  constexpr std::string_view field = "an archive member's header";
  constexpr std::uint64_t residentBudget = 16 << 20;
  const LlvmInput input(bytes);
  const auto archive = input.take(llvm::object::Archive::create(input.buffer()), field);
  std::uint64_t released = 0;
  llvm::Error error = llvm::Error::success();
  for (const auto& child : archive->children(error)) {
    ArchiveMember member{.name = input.take(child.getName(), field).str(), .isThin = archive->isThin()};
    if (!member.isThin)
      member.bytes = input.bytesOf(input.take(child.getBuffer(), field), format("member {}", member.name));
    members.push_back(std::move(member));
    if (child.getChildOffset() - released > residentBudget) {
      input.mapping().release();
      released = child.getChildOffset();
    }
  }
  input.check(std::move(error), field);
  return input.bytesOf(archive->getSymbolTable(), "the archive's index");
}

} // namespace abicheck
