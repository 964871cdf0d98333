#pragma once

#include "cli/options.h"
#include "report/report.h"

namespace abicheck {

/// --format, in lower case. Throws with a suggestion unless it is one of `allowed`.
std::string chosenFormat(std::string_view typed, const std::vector<std::string>& allowed);
/// Colour only on a terminal, and never with NO_COLOR.
RenderOptions renderOptionsOf(const Options& options);
/// Throws unless `path` can take a report: abicheck never writes over a binary.
void requireWritable(const std::string& path);

/// Where a report goes. Made before the work, so that a mistyped format costs no time.
class Outputs {
public:
  explicit Outputs(const Options& options);

  bool wantsSupportTable() const;
  /// Returns the exit status.
  int write(const Report& report) const;

private:
  RenderOptions render_;
  /// A format and a file; no file for standard output.
  std::vector<std::pair<std::string, std::string>> outputs_;
};

} // namespace abicheck
