#include "report/markdown.h"

#include "cuda/gpu_names.h"
#include "report/lines.h"
#include "report/report.h"

namespace abicheck {

std::string markdownText(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '<' || c == '>')
      escaped += c == '<' ? "&lt;" : "&gt;";
    else
      escaped.append(contains("\\`*_[]#!|~&@$:", {&c, 1}) ? "\\" : "").push_back(c);
  }
  return escaped;
}

std::string markdownTable(const SupportTable& table) {
  std::string header = "| File |";
  std::string rule = "|---|";
  for (const int capability : table.capabilities) {
    header += format(" {} {} |", Sm{capability}.str(), exampleGpu(capability));
    rule += "---|";
  }
  std::string text = format("{} Oldest driver |\n{}---|\n", header, rule);
  for (const SupportRow& row : table.rows) {
    text += format("| {} |", markdownText(row.path));
    for (const auto& [capability, cell] : row.cells)
      text += format(" {} |", nameOf(cell.support));
    text += format(" {} |\n", row.oldestDriver.branch == 0 ? "" : row.oldestDriver.str());
  }
  return text;
}

std::string renderMarkdown(const Report& report, const RenderOptions& options) {
  std::string text = format("## abicheck: {}\n\n", report.tally());
  for (const std::string& line : report.targetLines())
    text += format("- Target: {}\n", markdownText(line));
  if (report.oldestDriver)
    text += format("- Oldest driver: {}\n", report.oldestDriver->str());
  for (const DeviceLoad& load : report.loads)
    text += format("- {}: `{}`\n", markdownText(format("{} on {}", report.module, load.device.gpu.str())),
                   textOf(load.predicted.load).driverName);
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::Note && !options.showsNotes)
      continue;
    text += format("\n**{}** `{}`: {}\n", nameOf(finding.severity), finding.rule, markdownText(finding.message));
    // Indented four spaces, the details are a code block that nothing inside can close.
    Lines lines(false);
    lines.addDetails(report.detailsOf(finding));
    const std::string details = std::move(lines).text();
    text += details.empty() ? "" : "\n";
    for (const std::string_view line : split(details, "\n"))
      text += format("  {}\n", line);
  }
  if (report.support && !report.support->rows.empty())
    text += "\n" + markdownTable(*report.support);
  return text;
}

} // namespace abicheck
