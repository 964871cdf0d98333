#include "report/lines.h"
#include "report/report.h"

namespace abicheck {
namespace {

std::string commandData(std::string_view safeText) {
  return replaceAll(replaceAll(safeText, "%", "%25"), "\n", "%0A");
}

std::string property(std::string_view text) {
  return replaceAll(replaceAll(commandData(printable(text)), ":", "%3A"), ",", "%2C");
}

} // namespace

std::string renderGithub(const Report& report, const RenderOptions& options) {
  std::string text;
  for (const Finding& finding : report.findings)
    if (finding.severity != Severity::Note || options.showsNotes)
      text += format("::{} {}title={}::{}\n", finding.severity == Severity::Note ? "notice" : nameOf(finding.severity),
                     finding.path.empty() ? "" : format("file={},", property(fileOnDisk(finding))),
                     property("abicheck " + finding.rule), commandData(report.plainText(finding)));
  Lines lines(false);
  for (const std::string& line : report.targetLines())
    lines.add("target: " + line);
  lines.add(report.tally());
  return text + std::move(lines).text();
}

} // namespace abicheck
