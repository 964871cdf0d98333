#include "cuda/architectures.h"
#include "rules/checks.h"
#include "rules/context.h"
#include "rules/device_findings.h"

namespace abicheck {

std::optional<Finding> describeDriverAfterGpu(const Device& device) {
  const auto last = lastDriverFor(device.gpu);
  if (!device.driver || !last || device.driver->cuda <= last->cuda)
    return std::nullopt;
  return Finding{.rule = "driver-too-new",
                 .message = format("{} no longer supports {}", device.driver->str(), device.gpu.str()),
                 .cause = format("GPU {}", device.gpu.capability),
                 .symptom = symptomOf(CudaResult::NoDevice),
                 .fixes = {format("install NVIDIA driver {}, the last branch for this GPU", last->version.str())}};
}

Findings checkDriverTooNew(const Context& context) {
  Findings findings;
  for (const Machine& machine : context.target.machines)
    if (machine.source == Machine::Source::Options)
      for (const Device& device : machine.devices())
        if (auto finding = describeDriverAfterGpu(device))
          findings.push_back(std::move(*finding));
  return findings;
}

} // namespace abicheck
