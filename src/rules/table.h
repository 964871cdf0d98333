#pragma once

#include "model/finding.h"

#include <span>
#include <string_view>

namespace abicheck {

struct Context;

/// One row drives the check, `explain`, SARIF's rule list and docs/rules.md.
struct Rule {
  std::string_view name;
  /// Null for a rule that device-code verdicts, `preflight` or the policy raise.
  Findings (*check)(const Context&);
  std::string_view summary;
  std::string_view details;
  /// Shell commands that end in the finding, and commands that then remove it. The tests run both.
  std::string_view broken;
  std::string_view repaired;
};

std::span<const Rule> rules();
/// In any case, and with '_' for '-'. Null if there is none.
const Rule* findRule(std::string_view name);
/// Throws with a suggestion.
const Rule& requireRule(std::string_view name, std::string_view where);
/// Every rule's findings, one for each file; `mergeByCause` joins them.
Findings runRules(const Context& context);

} // namespace abicheck
