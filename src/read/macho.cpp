#include "read/host_formats.h"
#include "read/llvm_bridge.h"

#include <llvm/Object/MachO.h>
#include <llvm/Object/MachOUniversal.h>

namespace abicheck {
namespace {

using namespace llvm::MachO;
using llvm::object::MachOObjectFile;

std::unique_ptr<MachOObjectFile> open(const LlvmInput& input) {
  return input.take(llvm::object::ObjectFile::createMachOObjectFile(input.buffer()), "the Mach-O load commands");
}

Role roleOf(std::uint32_t fileType) {
  switch (fileType) {
  case MH_OBJECT: return Role::Object;
  case MH_EXECUTE: return Role::Program;
  case MH_DYLIB:
  case MH_DYLIB_STUB:
  case MH_BUNDLE: return Role::Library;
  default: return Role::Other;
  }
}

Linkage linkageOf(const MachOObjectFile& object) {
  Linkage linkage;
  for (const auto& command : object.load_commands()) {
    const auto text = [&](std::uint32_t offset) {
      return std::string(Bytes({command.Ptr, command.C.cmdsize}).stringAt(offset, "a load command's name"));
    };
    const auto library = [&] { return text(object.getDylibIDLoadCommand(command).dylib.name); };
    switch (command.C.cmd) {
    case LC_ID_DYLIB: linkage.name = library(); break;
    case LC_RPATH: linkage.rpath.push_back(text(object.getRpathCommand(command).path)); break;
    case LC_LOAD_DYLIB:
    case LC_LOAD_UPWARD_DYLIB: linkage.dependencies.push_back({library()}); break;
    case LC_LOAD_WEAK_DYLIB: linkage.dependencies.push_back({library(), Dependency::Kind::Weak}); break;
    case LC_LAZY_LOAD_DYLIB: linkage.dependencies.push_back({library(), Dependency::Kind::Delayed}); break;
    case LC_REEXPORT_DYLIB: linkage.dependencies.push_back({library(), Dependency::Kind::Reexported}); break;
    default: break;
    }
  }
  return linkage;
}

/// C names have a leading underscore here; without it, they compare and demangle as on Linux.
std::string plainName(llvm::StringRef name) {
  return (name.starts_with("_") ? name.drop_front() : name).str();
}

} // namespace

void readMachO(Binary& binary) {
  binary.format = Format::MachO;
  const LlvmInput input(binary.bytes);
  const auto object = open(input);
  binary.abi = {llvm::Triple::getArchTypeName(object->getArch()).str(), object->is64Bit() ? 64 : 32, Os::MacOs};
  binary.role = roleOf(object->getHeader().filetype);
  if (binary.role == Role::Other)
    return;
  binary.linkage = linkageOf(*object);
  for (const auto& section : object->sections()) {
    const llvm::StringRef name = input.take(section.getName(), "a section's name");
    binary.hasDebugInfo |= name == "__debug_info";
    if (!section.isVirtual() && !section.isDebugSection())
      addSection(binary, name, input.bytesOf(input.take(section.getContents(), name), name), !section.isText());
  }
}

std::unique_ptr<const SymbolTable> readMachOSymbols(const Binary& binary) {
  const LlvmInput input(binary.bytes);
  const auto object = open(input);
  auto table = std::make_unique<SortedSymbolTable>();
  std::vector<Symbol> exports;
  for (const auto& entry : object->symbols()) {
    const auto add = [&](const auto& raw) {
      if ((raw.n_type & N_STAB) != 0 || (raw.n_type & N_EXT) == 0)
        return;
      const auto description = static_cast<std::uint16_t>(raw.n_desc);
      Symbol symbol{.name = table->keep(plainName(input.take(entry.getName(), "a symbol's name"))),
                    .weak = (description & (N_WEAK_REF | N_WEAK_DEF)) != 0};
      const bool isUndefined = (raw.n_type & N_TYPE) == N_UNDF && raw.n_value == 0;
      // In a two-level namespace, an import names its library by position.
      const std::size_t ordinal = (object->getHeader().flags & MH_TWOLEVEL) != 0 ? GET_LIBRARY_ORDINAL(description) : 0;
      if (isUndefined && ordinal >= 1 && ordinal <= binary.linkage.dependencies.size())
        symbol.library = binary.linkage.dependencies[ordinal - 1].name;
      (isUndefined ? table->imports : exports).push_back(symbol);
    };
    if (object->is64Bit())
      add(object->getSymbol64TableEntry(entry.getRawDataRefImpl()));
    else
      add(object->getSymbolTableEntry(entry.getRawDataRefImpl()));
  }
  // dyld reads the export trie, which also has re-exported names and survives stripping.
  llvm::Error error = llvm::Error::success();
  for (const auto& entry : object->exports(error))
    exports.push_back({.name = table->keep(plainName(entry.name()))});
  input.check(std::move(error), "the export trie");
  table->setExports(std::move(exports));
  return table;
}

std::vector<Bytes> readUniversalSlices(const Bytes& bytes) {
  const LlvmInput input(bytes);
  const auto universal = input.take(llvm::object::MachOUniversalBinary::create(input.buffer()), "the table of slices");
  std::vector<Bytes> slices;
  for (const auto& slice : universal->objects())
    slices.push_back(bytes.slice(slice.getOffset(), slice.getSize(), "a slice"));
  return slices;
}

} // namespace abicheck
