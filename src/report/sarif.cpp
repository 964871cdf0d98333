#include "report/report.h"
#include "rules/table.h"
#include "support/json.h"

namespace abicheck {
namespace {

std::string uriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path)
    uri += isLetter(c) || isDigit(c) || contains("/-._~", {&c, 1}) ? std::string(1, c)
                                                                   : format("%{:02X}", static_cast<unsigned char>(c));
  return uri;
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
void writeMessage(JsonWriter& json, llvm::StringRef key, std::string_view text) {
  const std::string unlinked =
      contains(text, "](") ? replaceAll(replaceAll(text, "[", "\\["), "]", "\\]") : std::string(text);
  json.attributeObject(key, [&] { json.text("text", replaceAll(replaceAll(unlinked, "{", "{{"), "}", "}}")); });
}

void writeLocation(JsonWriter& json, const std::string& path) {
  const std::string file = fileOnDisk({.path = path});
  json.attributeObject("physicalLocation", [&] {
    json.attributeObject("artifactLocation", [&] { json.text("uri", uriOf(file)); });
    json.attributeObject("region", [&] { json.number("startLine", 1); });
  });
  json.objects("logicalLocations", std::span(&path, 1),
               [&](const std::string& name) { json.text("fullyQualifiedName", name); });
}

void writeRun(JsonWriter& json, const Report& report) {
  json.attributeObject("tool", [&] {
    json.attributeObject("driver", [&] {
      json.text("name", "abicheck");
      json.text("version", ABICHECK_VERSION);
      json.objects("rules", rules(), [&](const Rule& rule) {
        json.text("id", rule.name);
        writeMessage(json, "shortDescription", rule.summary);
        writeMessage(json, "fullDescription", rule.details);
        writeMessage(json, "help", rule.details);
      });
    });
  });
  json.objects("invocations", std::span(&report, 1), [&](const Report&) {
    json.attribute("executionSuccessful", report.exitStatus() != 2);
    json.attributeObject("properties", [&] { json.texts("targets", report.targetLines()); });
  });
  json.objects("results", report.findings, [&](const Finding& finding) {
    json.text("ruleId", finding.rule);
    json.number("ruleIndex", findRule(finding.rule) - rules().data());
    json.text("level", nameOf(finding.severity));
    writeMessage(json, "message", report.plainText(finding));
    // Code scanning drops a result with no location, so one about the target is put on the top folder.
    json.objects("locations", std::span(&finding.path, 1),
                 [&](const std::string& path) { writeLocation(json, path.empty() ? "." : path); });
    if (!finding.alsoIn.empty())
      json.objects("relatedLocations", finding.alsoIn, [&](const std::string& path) { writeLocation(json, path); });
    json.attributeObject("partialFingerprints", [&] { json.text("abicheck/v1", finding.fingerprint()); });
  });
}

} // namespace

std::string renderSarif(const Report& report, const RenderOptions&) {
  return jsonDocument([&](JsonWriter& json) {
    json.text("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
    json.text("version", "2.1.0");
    json.objects("runs", std::span(&report, 1), [&](const Report&) { writeRun(json, report); });
  });
}

} // namespace abicheck
