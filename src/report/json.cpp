#include "report/json_parts.h"
#include "report/report.h"
#include "support/collections.h"

namespace abicheck {
namespace {

void writeLoad(JsonWriter& json, const DeviceLoad& load) {
  const Preflight& predicted = load.predicted;
  json.text("load", textOf(predicted.load).driverName);
  if (predicted.image != 0)
    json.number("image", predicted.image);
  else
    json.attribute("image", nullptr);
  if (predicted.getFunction)
    json.text("get_function", textOf(*predicted.getFunction).driverName);
  if (predicted.parameters)
    writeParameters(json, *predicted.parameters);
  if (const auto& real = load.real)
    json.attributeObject("driver", [&] {
      json.text("load", real->result);
      if (!real->getFunction.empty())
        json.text("get_function", real->getFunction);
      json.text("log", real->log);
    });
}

void writeMachine(JsonWriter& json, const Machine& machine) {
  json.text("description", machine.str());
  json.objects("gpus", machine.gpus, [&](const Gpu& gpu) {
    json.text("name", gpu.name);
    json.text("target", Sm{gpu.capability}.str());
  });
  if (machine.driver)
    json.text("driver", machine.driver->version.str());
  if (!machine.profiles.empty())
    json.texts("profiles", machine.profiles);
}

} // namespace

void writeSupport(JsonWriter& json, const SupportTable& table) {
  json.objects("support", table.rows, [&](const SupportRow& row) {
    json.text("path", row.path);
    if (row.oldestDriver.branch != 0)
      json.text("oldest_driver", row.oldestDriver.str());
    json.objects("gpus", row.cells, [&](const auto& entry) {
      json.text("target", Sm{entry.first}.str());
      json.text("runs", nameOf(entry.second.support));
      if (entry.second.support >= Support::Partial)
        json.text("oldest_driver", entry.second.oldestDriver.str());
    });
  });
}

void writeParameters(JsonWriter& json, std::span<const Parameter> parameters) {
  json.objects("parameters", parameters, [&](const Parameter& parameter) {
    json.number("offset", parameter.offset);
    json.number("size", parameter.size);
    if (!parameter.type.empty())
      json.text("type", parameter.type);
  });
}

void writeFindings(JsonWriter& json, const Findings& findings) {
  json.objects("findings", findings, [&](const Finding& finding) {
    json.text("rule", finding.rule);
    json.text("severity", nameOf(finding.severity));
    json.text("path", finding.path);
    json.text("message", finding.message);
    json.objects("evidence", finding.evidence, [&](const Evidence& evidence) {
      json.text("label", evidence.label);
      json.text("text", evidence.text);
    });
    if (!finding.symptom.empty())
      json.text("causes", finding.symptom);
    json.texts("fixes", finding.fixes);
    if (!finding.alsoIn.empty())
      json.texts("also_in", finding.alsoIn);
    if (!finding.machines.empty())
      json.attribute("targets", llvm::json::Array(finding.machines));
    json.text("fingerprint", finding.fingerprint());
  });
}

std::string renderJson(const Report& report, const RenderOptions&) {
  return jsonDocument([&](JsonWriter& json) {
    json.number("schema", 1);
    json.objects("targets", report.machines, [&](const Machine& machine) { writeMachine(json, machine); });
    if (report.host)
      json.text("host", report.host->str());
    if (!report.loads.empty()) {
      writeLoad(json, report.loads[0]);
      json.objects("devices", report.loads, [&](const DeviceLoad& load) {
        json.text("gpu", load.device.gpu.str());
        writeLoad(json, load);
      });
    }
    writeFindings(json, report.findings);
    if (report.oldestDriver)
      json.text("oldest_driver", report.oldestDriver->str());
    if (report.support)
      writeSupport(json, *report.support);
    json.attributeObject("summary", [&] {
      json.number("binaries", report.files);
      json.number("errors", countOf(report.findings, Severity::Error));
      json.number("warnings", countOf(report.findings, Severity::Warning));
      json.number("notes", countOf(report.findings, Severity::Note));
      json.number("suppressed", report.suppressed);
      json.number("in_baseline", report.inBaseline);
    });
  });
}

} // namespace abicheck
