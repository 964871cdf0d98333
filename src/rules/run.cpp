#include "rules/context.h"
#include "rules/device_findings.h"
#include "rules/table.h"
#include "support/collections.h"
#include "support/parallel.h"

#include <set>

namespace abicheck {
namespace {

/// "libbnb_cuda118.so" and "libbnb_cuda124.so" give the same text. Empty for a path that names no CUDA version.
std::string variantKey(std::string_view path) {
  std::string key;
  for (std::size_t index = 0; index < path.size(); ++index) {
    const std::string_view before = key;
    if (!isDigit(path[index]) || !(before.ends_with("cuda") || before.ends_with("cu") || before.ends_with("cuda_") || before.ends_with("cuda-") || before.ends_with("cuda_v")))
      key += path[index];
  }
  return key.size() == path.size() ? "" : key;
}

/// A package that ships one plug-in for each CUDA version picks among them, and needs only one to work.
void excuseVariants(const Context& context, Findings& findings) {
  constexpr std::string_view versionRules[] = {"missing-library", "no-kernel-image", "ptx-too-new", "driver-too-old", "package-label"};
  std::set<std::string_view> failing;
  for (const Finding& finding : findings)
    if (finding.severity == Severity::Error || (finding.severity == Severity::Warning && finding.rule == "missing-library"))
      failing.insert(finding.path);
  std::set<std::string> working;
  std::set<std::string_view> plugIns;
  for (const Process& process : context.processes) {
    if (const std::string& path = process.entryBinary().file->path; !process.isEssential()) {
      plugIns.insert(path);
      if (!failing.contains(path))
        working.insert(variantKey(path));
    }
  }
  working.erase("");
  for (Finding& finding : findings)
    if (finding.severity == Severity::Error && includes(versionRules, finding.rule) && plugIns.contains(finding.path) && working.contains(variantKey(finding.path)))
      finding.severity = Severity::Warning;
}

} // namespace

Findings runRules(const Context& context) {
  const TroubleFacts facts{context.contents, [&](const Binary& binary) { return context.builds.of(binary); }, &context.origins};
  Findings findings = parallelMapped(context.troubles.list, [&](const Trouble& trouble) { return describeTrouble(trouble, facts); });
  for (const Rule& rule : rules())
    if (rule.check)
      std::ranges::move(rule.check(context), std::back_inserter(findings));
  excuseVariants(context, findings);
  return findings;
}

} // namespace abicheck
