// One reader per host format. `readX` fills in a binary whose `bytes` are set; symbols are read on demand.
#pragma once

#include "model/binary.h"

#include <memory>
#include <string>
#include <vector>

namespace abicheck {

void readElf(Binary& binary);
void readMachO(Binary& binary);
/// PE images and COFF objects.
void readCoff(Binary& binary);
/// The short members of a Windows import library.
void readCoffImport(Binary& binary);
void readBitcode(Binary& binary);

std::unique_ptr<const SymbolTable> readElfSymbols(const Binary& binary);
std::unique_ptr<const SymbolTable> readMachOSymbols(const Binary& binary);
std::unique_ptr<const SymbolTable> readCoffSymbols(const Binary& binary);
std::unique_ptr<const SymbolTable> readCoffImportSymbols(const Binary& binary);
std::unique_ptr<const SymbolTable> readBitcodeSymbols(const Binary& binary);

/// Reads a section's device code, or keeps it for the embedded search, by its name in any of the formats.
void addSection(Binary& binary, std::string_view name, const Bytes& content, bool isData);

std::vector<Bytes> readUniversalSlices(const Bytes& bytes);

struct ArchiveMember {
  std::string name;
  /// Empty in a thin archive, where `name` is a path from the archive's folder.
  Bytes bytes;
  bool isThin = false;
};

/// Appends to `members`, so that those before any damage are kept. Returns the archive's index of symbols.
Bytes readArchiveMembers(const Bytes& bytes, std::vector<ArchiveMember>& members);

} // namespace abicheck
