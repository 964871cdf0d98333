#include "report/report.h"

#include "support/collections.h"
#include "support/system.h"

namespace abicheck {

int Report::exitStatus() const {
  if (findIf(findings, [](const Finding& finding) {
        return finding.rule == "incomplete" && finding.severity == Severity::Error;
      }))
    return 2;
  return findIf(findings, [&](const Finding& finding) { return finding.severity >= failOn; }) ? 1 : 0;
}

std::string Report::tally(std::optional<std::size_t> machine) const {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    const std::size_t count = std::ranges::count_if(findings, [&](const Finding& finding) {
      return finding.severity == severity &&
             (!machine || finding.machines.empty() || std::ranges::binary_search(finding.machines, *machine));
    });
    if (count != 0)
      parts.push_back(counted(count, nameOf(severity)));
  }
  return parts.empty() ? "no errors or warnings" : join(parts, ", ");
}

std::vector<std::string> Report::targetLines() const {
  std::vector<std::string> lines;
  lines.reserve(machines.size());
  for (std::size_t index = 0; index < machines.size(); ++index)
    lines.push_back(format("{}{}{}", machines[index].str(), host ? ", host " + host->str() : "",
                           machines.size() > 1 ? ": " + tally(index) : ""));
  return lines;
}

std::vector<std::string> Report::supportLines() const {
  std::vector<std::string> lines;
  if (oldestDriver)
    lines.push_back(format("oldest driver: {}", oldestDriver->str()));
  if (!support || support->rows.empty())
    return lines;
  const SupportRow all = support->overall();
  std::vector<std::string> parts;
  for (const auto& [level, words] :
       {std::pair(Support::Native, "natively"), {Support::Jit, "through PTX"}, {Support::Partial, "in part"}}) {
    std::vector<std::string> targets;
    for (const auto& [capability, cell] : all.cells)
      if (cell.support == level)
        targets.push_back(Sm{capability}.str());
    if (!targets.empty())
      parts.push_back(format("{} on {}", words, join(targets, ", ")));
  }
  if (parts.empty())
    lines.emplace_back("no one GPU runs all of the code; `abicheck inspect` shows each file");
  else
    lines.push_back(format("the code runs {}{}", join(parts, "; "),
                           oldestDriver ? "" : format("; with driver {} or later", all.oldestDriver.str())));
  return lines;
}

std::vector<Evidence> Report::detailsOf(const Finding& finding) const {
  std::vector<Evidence> details = finding.evidence;
  if (!finding.alsoIn.empty())
    details.push_back({"also in", listed(finding.alsoIn, 3)});
  if (machines.size() > 1 && !finding.machines.empty())
    details.push_back({"on", listed(mapped(finding.machines,
                                           [&](std::size_t index) {
                                             return machines[index].profiles.empty()
                                                        ? machines[index].str()
                                                        : listed(machines[index].profiles, 1);
                                           }),
                                    4)});
  if (!finding.symptom.empty())
    details.push_back({"causes", finding.symptom});
  for (const std::string& fix : finding.fixes)
    details.push_back({"fix", fix});
  return details;
}

std::string Report::plainText(const Finding& finding) const {
  std::string text = printable(finding.message);
  for (const Evidence& detail : detailsOf(finding))
    text += format("\n{}: {}", detail.label, printable(detail.text));
  return text;
}

std::string fileOnDisk(const Finding& finding) {
  std::string path = finding.portablePath();
  for (std::size_t open = path.find('('); open != std::string::npos; open = path.find('(', open + 1))
    if (statusOf(path.substr(0, open)).type == FileType::Regular)
      return path.substr(0, open);
  return path;
}

} // namespace abicheck
