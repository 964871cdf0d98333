#pragma once

#include "support/bytes.h"

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace abicheck {

struct Symbol {
  /// A PE ordinal is "#7".
  std::string_view name;
  /// ELF version node.
  std::string_view version;
  /// Of an import, the library that must provide it, if the file says. Of a PE export, what it forwards to.
  std::string_view library;
  bool weak = false;
  /// An ELF definition that an unversioned reference does not bind to.
  bool hiddenVersion = false;
};

/// A name with its GNU hash, computed once for all the tables that it is looked up in.
struct HashedName {
  explicit HashedName(std::string_view name);
  std::string_view text;
  std::uint32_t hash;
};

struct VersionNeed {
  std::string_view library;
  std::string_view version;
  bool weak = false;
};

/// The global symbols of a host binary. The strings live as long as the table.
class SymbolTable {
public:
  using Accept = std::function<bool(const Symbol&)>;

  SymbolTable() = default;
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;
  virtual ~SymbolTable() = default;

  virtual std::vector<Symbol> exports() const = 0;
  /// Whether `accept` takes one of the definitions of `name`.
  virtual bool anyDefinition(const HashedName& name, const Accept& accept) const = 0;

  /// False for most names that are not defined, at the cost of one memory access.
  bool mayDefine(const HashedName& name) const {
    if (filter_.words.empty())
      return true;
    const std::uint64_t word = filter_.words[(name.hash >> filter_.wordShift) & (filter_.words.size() - 1)];
    const std::uint32_t mask = (1U << filter_.wordShift) - 1;
    return ((word >> (name.hash & mask)) & (word >> ((name.hash >> filter_.secondShift) & mask)) & 1) != 0;
  }
  bool defines(std::string_view name) const;
  bool importsAnyStartingWith(std::initializer_list<std::string_view> prefixes) const;

  std::vector<Symbol> imports;
  std::vector<std::string_view> versionsDefined;
  std::vector<VersionNeed> versionsNeeded;

protected:
  /// The Bloom filter of an ELF file's GNU hash table. The number of words is a power of two.
  struct Filter {
    std::vector<std::uint64_t> words;
    std::uint32_t wordShift = 0;
    std::uint32_t secondShift = 0;
  };
  void setFilter(Filter filter) { filter_ = std::move(filter); }

private:
  Filter filter_;
};

/// For formats with no hash table of their own.
class SortedSymbolTable : public SymbolTable {
public:
  /// A copy of `text` that lives as long as the table.
  std::string_view keep(std::string text) { return strings_.emplace_back(std::move(text)); }
  void keep(Bytes strings) { stringTable_ = std::move(strings); }
  void setExports(std::vector<Symbol> exports);

  std::vector<Symbol> exports() const override { return exports_; }
  bool anyDefinition(const HashedName& name, const Accept& accept) const override;

private:
  std::deque<std::string> strings_;
  Bytes stringTable_;
  std::vector<Symbol> exports_;
};

} // namespace abicheck
