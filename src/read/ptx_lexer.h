#pragma once

#include <string_view>

namespace abicheck {

/// Splits PTX into directives (".entry"), words, strings and single marks, and drops comments.
class PtxLexer {
public:
  explicit PtxLexer(std::string_view text) : text_(text) {}

  /// Empty at the end.
  std::string_view next();
  std::string_view peek() const { return PtxLexer(*this).next(); }
  bool accept(std::string_view token);
  void skipLine();
  /// Skips to just past the `}` that closes the block just opened. False if the text ends first.
  bool skipBlock();

  std::size_t position() const { return position_; }
  std::size_t line() const;
  bool endedInComment() const { return endedInComment_; }

private:
  /// At a '/': skips the comment that starts there, if one does.
  bool skipComment();
  void skipString();

  std::string_view text_;
  std::size_t position_ = 0;
  bool endedInComment_ = false;
};

} // namespace abicheck
