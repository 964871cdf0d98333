#include "report/lines.h"
#include "report/report.h"
#include "support/collections.h"

namespace abicheck {
namespace {

using Style = Lines::Style;

Style styleOf(Severity severity) {
  if (severity == Severity::Note)
    return Style::Cyan;
  return severity == Severity::Error ? Style::Red : Style::Yellow;
}

void addLoad(const Report& report, const DeviceLoad& load, Lines& lines) {
  const Preflight& predicted = load.predicted;
  lines.add({{format("{} on {}: ", report.module, load.device.gpu.str())},
             {std::string(textOf(predicted.load).driverName),
              predicted.load == CudaResult::Success ? Style::Green : Style::Red}});
  std::vector<Evidence> details;
  if (predicted.image != 0)
    details.push_back({"image", format("{}, {}", predicted.image, predicted.imageText)});
  if (predicted.getFunction)
    details.push_back({"kernel", format("{}: {}", report.kernel, textOf(*predicted.getFunction).driverName)});
  for (const Parameter& parameter : predicted.parameters.value_or(std::vector<Parameter>()))
    details.push_back({"takes", std::string(trim(format("offset {:<4} size {:<3} {}", parameter.offset, parameter.size,
                                                        parameter.type)))});
  if (const auto& real = load.real) {
    details.push_back(
        {"driver", real->result + (real->getFunction.empty() ? "" : ", and for the kernel " + real->getFunction)});
    for (const std::string_view line : split(real->log, "\n"))
      details.push_back({"JIT log", std::string(line)});
  }
  lines.addDetails(details);
}

std::string summaryOf(const Report& report, const RenderOptions& options) {
  std::string summary = report.tally();
  if (report.module.empty())
    summary += " in " + counted(report.files, "binary");
  if (report.suppressed != 0)
    summary += format("; {} suppressed", report.suppressed);
  if (report.inBaseline != 0)
    summary += format("; {} in the baseline", report.inBaseline);
  std::vector<std::string> rules;
  for (const Finding& finding : report.findings)
    if (finding.severity == Severity::Note)
      appendUnique(rules, finding.rule);
  if (!rules.empty() && !options.showsNotes)
    summary += format("; {} ({}), shown with --notes", counted(countOf(report.findings, Severity::Note), "note"),
                      join(rules, ", "));
  return summary;
}

} // namespace

std::string renderText(const Report& report, const RenderOptions& options) {
  Lines lines(options.usesColour);
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::Note && !options.showsNotes)
      continue;
    lines.add({{format("{}[{}]", nameOf(finding.severity), finding.rule), styleOf(finding.severity)},
               {": " + finding.message, Style::Bold}});
    lines.addDetails(report.detailsOf(finding));
    lines.add();
  }
  for (const DeviceLoad& load : report.loads)
    addLoad(report, load, lines);
  for (const std::string& line : report.targetLines())
    lines.add("target: " + line);
  for (const std::string& line : report.supportLines())
    lines.add(line);
  lines.add({{summaryOf(report, options), report.exitStatus() == 0 ? Style::Green : Style::Red}});
  return std::move(lines).text();
}

} // namespace abicheck
