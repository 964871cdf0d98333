#pragma once

#include "model/binary.h"
#include "read/identify.h"

#include <functional>
#include <string>

namespace abicheck {

/// Opens a thin archive's member, given its path from the archive's folder.
using OpenMember = std::function<Bytes(const std::string& name)>;

/// Fills in the binaries of a file whose names are set. Damage becomes one of its problems, and the rest is read.
void readInputFile(InputFile& file, const Bytes& bytes, FileKind kind, const OpenMember& openMember);

/// Read on first use. A table that cannot be read is empty, and one of the file's problems.
const SymbolTable& symbolsOf(const Binary& binary);

} // namespace abicheck
