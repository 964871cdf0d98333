#include "read/ptx_lexer.h"

#include "support/text.h"

#include <algorithm>
#include <array>

namespace abicheck {
namespace {

constexpr bool isWordCharacter(char c) {
  return isLetter(c) || isDigit(c) || c == '_' || c == '$' || c == '%';
}

constexpr auto mattersInBlock = [] {
  std::array<bool, 256> table{};
  table['{'] = table['}'] = table['/'] = table['"'] = true;
  return table;
}();

} // namespace

bool PtxLexer::skipComment() {
  const std::string_view rest = text_.substr(position_);
  if (rest.starts_with("//")) {
    skipLine();
    return true;
  }
  if (!rest.starts_with("/*"))
    return false;
  const std::size_t end = rest.find("*/", 2);
  endedInComment_ = end == std::string_view::npos;
  position_ = endedInComment_ ? text_.size() : position_ + end + 2;
  return true;
}

void PtxLexer::skipString() {
  position_ = std::min(text_.find('"', position_), text_.size() - 1) + 1;
}

void PtxLexer::skipLine() {
  position_ = std::min(text_.find('\n', position_), text_.size());
}

std::string_view PtxLexer::next() {
  while (position_ < text_.size()) {
    // The compiler also passes over Ctrl-Z, with which DOS tools end a file.
    if (isSpace(text_[position_]) || text_[position_] == '\x1a')
      ++position_;
    else if (text_[position_] != '/' || !skipComment())
      break;
  }
  if (position_ == text_.size())
    return {};
  const std::size_t start = position_++;
  const char first = text_[start];
  if (first == '"')
    skipString();
  else if (first == '.' || isWordCharacter(first))
    while (position_ < text_.size() &&
           (isWordCharacter(text_[position_]) || (isDigit(first) && text_[position_] == '.' &&
                                                  position_ + 1 < text_.size() && isDigit(text_[position_ + 1]))))
      ++position_;
  return text_.substr(start, position_ - start);
}

bool PtxLexer::accept(std::string_view token) {
  PtxLexer ahead = *this;
  if (ahead.next() != token)
    return false;
  *this = ahead;
  return true;
}

bool PtxLexer::skipBlock() {
  for (std::size_t depth = 1; depth > 0;) {
    const char* mark = std::find_if(text_.begin() + position_, text_.end(),
                                    [](char c) { return mattersInBlock[static_cast<unsigned char>(c)]; });
    position_ = mark - text_.begin();
    if (mark == text_.end())
      return false;
    if (*mark == '/' && skipComment())
      continue;
    ++position_;
    if (*mark == '"')
      skipString();
    else if (*mark != '/')
      depth = *mark == '{' ? depth + 1 : depth - 1;
  }
  return true;
}

std::size_t PtxLexer::line() const {
  return std::ranges::count(text_.substr(0, position_), '\n') + 1;
}

} // namespace abicheck
