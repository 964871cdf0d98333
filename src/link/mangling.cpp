#include "link/mangling.h"

#include "support/text.h"

namespace abicheck {
namespace {

std::string withoutAbiMarks(std::string_view symbol) {
  std::string text = replaceAll(replaceAll(demangle(symbol), "[abi:cxx11]", ""), "__cxx11::", "");
  text = replaceAll(replaceAll(text, " >", ">"), "std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string");
  return text;
}

} // namespace

std::string qualifiedName(std::string_view symbol) {
  const std::string text = symbol.starts_with("_Z") ? withoutAbiMarks(symbol) : "";
  return text.substr(0, text.find('('));
}

std::string baseName(std::string_view symbol) {
  std::string name = qualifiedName(symbol);
  name = name.substr(0, std::min(name.find('<'), name.find("::operator")));
  return name.substr(name.find_last_of(":~ ") + 1);
}

bool usesNewStringAbi(std::string_view symbol) { return contains(symbol, "7__cxx11") || contains(symbol, "B5cxx11"); }

bool areStringAbiTwins(std::string_view left, std::string_view right) {
  return usesNewStringAbi(left) != usesNewStringAbi(right) && withoutAbiMarks(left) == withoutAbiMarks(right);
}

} // namespace abicheck
