#include "model/symbols.h"

#include <llvm/Support/DJB.h>

#include <algorithm>

namespace abicheck {

HashedName::HashedName(std::string_view name) : text(name), hash(llvm::djbHash(name)) {}

bool SymbolTable::defines(std::string_view name) const {
  return anyDefinition(HashedName(name), [](const Symbol&) { return true; });
}

bool SymbolTable::importsAnyStartingWith(std::initializer_list<std::string_view> prefixes) const {
  return std::ranges::any_of(imports, [&](const Symbol& symbol) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return symbol.name.starts_with(prefix); });
  });
}

void SortedSymbolTable::setExports(std::vector<Symbol> exports) {
  exports_ = std::move(exports);
  std::ranges::stable_sort(exports_, {}, &Symbol::name);
}

bool SortedSymbolTable::anyDefinition(const HashedName& name, const Accept& accept) const {
  return std::ranges::any_of(std::ranges::equal_range(exports_, name.text, {}, &Symbol::name), std::cref(accept));
}

} // namespace abicheck
