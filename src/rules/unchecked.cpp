// What cannot be told is said, never passed silently and never fatal.
#include "cuda/architectures.h"
#include "cuda/releases.h"
#include "read/fatbin.h"
#include "rules/checks.h"
#include "rules/context.h"
#include "support/collections.h"

namespace abicheck {

Findings checkUnchecked(const Context& context) {
  Findings findings;
  const auto note = [&](std::string path, std::string message, std::string cause, std::vector<std::string> fixes = {}) {
    findings.push_back({.rule = "unchecked",
                        .severity = Severity::Note,
                        .path = std::move(path),
                        .message = std::move(message),
                        .cause = std::move(cause),
                        .fixes = std::move(fixes)});
  };
  for (const Machine& machine : context.target.machines) {
    for (const Gpu& gpu : machine.gpus)
      if (isNewerThanTables(gpu.capability))
        note("", format("{} is newer than abicheck's tables, so it is judged by the general rules", gpu.str()),
             gpu.str());
    if (machine.driver && isNewerThanTables(*machine.driver))
      note("",
           format("driver {} is newer than abicheck's tables, so it is taken to read all known PTX",
                  machine.driver->version.str()),
           "driver");
  }
  for (const Process& process : context.processes) {
    const Binary& entry = process.entryBinary();
    if (const Unresolved* name = findIf(
            process.unresolved, [](const Unresolved& each) { return each.reason == Unresolved::Reason::Unchecked; }))
      note(entry.path(),
           format("the system libraries of {}, such as {}, are not here and were not checked", entry.abi.str(),
                  name->dependency.name),
           std::string(nameOf(entry.abi.os)), {"abicheck --sysroot FOLDER ...  # with a copy of the target's files"});
  }
  for (const auto& [binary, matters] : context.linked)
    if (findIf(binary->linkage.dependencies,
               [](const Dependency& dependency) { return LibraryName(dependency.name).stem == "nvrtc"; }))
      note(binary->path(),
           format("{} compiles code at run time, which cannot be checked from its files", binary->path()), "nvrtc");
  for (const Binary* binary : context.inventory.binaries())
    if (binary->role == Role::DeviceCode && binary->modules.size() > 1)
      note(binary->path(),
           format("{} holds {} containers; the driver loads only the first, so only that was checked", binary->path(),
                  binary->modules.size()),
           "containers");
  return findings;
}

} // namespace abicheck
