#include "judge/trouble.h"

#include "cuda/architectures.h"
#include "support/collections.h"
#include "support/parallel.h"

#include <set>

namespace abicheck {
namespace {

using Targets = std::map<Device, std::vector<std::size_t>>;

class Collector {
public:
  Collector(const DeviceCode& code, const Contents& contents) : code_(code), contents_(contents) {}

  void checkOn(const Device& device, std::span<const std::size_t> machines) {
    const Assessment assessment = assess(code_, device, contents_, Extent::EveryFailure);
    result_.oldestDriver = std::max(result_.oldestDriver, assessment.oldestDriver);
    for (const UnitVerdict& failure : assessment.troubled)
      add(assessment, failure, assessment.severityOf(failure, device.gpu.capability), device, machines, false);
    if (const auto& jit = assessment.jit; jit && jit->verdict.obstacle == Obstacle::None)
      add(assessment, *jit, jitSeverity(*jit->best.module, *jit->verdict.image, device.gpu.capability), device,
          machines, false);
  }

  /// With no GPU to ask about, the file is tried on those that it is built for.
  void checkOnItsOwnTargets(const std::optional<Driver>& driver, std::span<const std::size_t> machines) {
    constexpr std::size_t mostTargets = 64;
    std::vector<int> capabilities = capabilitiesOf(code_);
    capabilities.resize(std::min(capabilities.size(), mostTargets));
    const auto assessments = mapped(capabilities, [&](int capability) {
      return assess(code_, {{capability}, driver}, contents_, Extent::EveryFailure);
    });
    const bool loadsNowhere =
        !findIf(assessments, [](const Assessment& each) { return each.support() > Support::Partial; });
    for (std::size_t index = 0; index < capabilities.size(); ++index) {
      const Assessment& assessment = assessments[index];
      for (const UnitVerdict& failure : assessment.troubled) {
        Severity severity = assessment.severityOf(failure, capabilities[index]);
        const Obstacle obstacle = failure.verdict.obstacle;
        const bool isAboutDriver = obstacle >= Obstacle::CompressionTooNew && obstacle <= Obstacle::PtxTooNew;
        const bool isDisagreement = obstacle == Obstacle::NoImage && assessment.anyOwnLoads &&
                                    severity == Severity::Error && !failure.unit->isVendor;
        if ((obstacle == Obstacle::NoImage && !isDisagreement) || (isAboutDriver && !driver) ||
            obstacle == Obstacle::InexactOnTegra)
          continue;
        if (isDisagreement || (isAboutDriver && !loadsNowhere))
          severity = Severity::Warning;
        add(assessment, failure, severity, {{capabilities[index]}, driver}, machines, true);
      }
    }
  }

  Troubles result() && { return std::move(result_); }

private:
  void add(const Assessment& assessment, const UnitVerdict& unit, Severity severity, const Device& device,
           std::span<const std::size_t> machines, bool isSelfCheck) {
    const Obstacle obstacle = unit.verdict.obstacle;
    Trouble* trouble = findIf(result_.list, [&](const Trouble& each) {
      return each.obstacle == obstacle && each.severity == severity && each.isSelfCheck == isSelfCheck;
    });
    if (!trouble)
      trouble = &result_.list.emplace_back(
          Trouble{.code = &code_, .obstacle = obstacle, .severity = severity, .isSelfCheck = isSelfCheck});
    if (trouble->devices.empty() || trouble->devices.back() != device) {
      trouble->devices.push_back(device);
      appendAll(trouble->machines, machines);
      sortUnique(trouble->machines);
      trouble->keptAlive.push_back(assessment.found);
    }
    if (listed_.emplace(trouble - result_.list.data(), unit.unit).second)
      trouble->units.push_back(unit);
  }

  const DeviceCode& code_;
  const Contents& contents_;
  Troubles result_;
  std::set<std::pair<std::ptrdiff_t, const Unit*>> listed_;
};

} // namespace

std::string Trouble::gpus() const {
  std::vector<std::string> names;
  for (const Device& device : devices)
    appendUnique(names, device.gpu.str());
  return listed(names, 6);
}

std::vector<int> Trouble::capabilities() const {
  auto all = mapped(devices, [](const Device& device) { return device.gpu.capability; });
  sortUnique(all);
  return all;
}

Troubles findTroubles(std::span<const DeviceCode> codes, std::span<const Machine> machines, const Contents& contents) {
  Targets targets;
  std::map<std::optional<Driver>, std::vector<std::size_t>> withoutGpu;
  for (std::size_t index = 0; index < machines.size(); ++index) {
    for (const Device& device : machines[index].devices())
      targets[device].push_back(index);
    if (machines[index].gpus.empty())
      withoutGpu[machines[index].driver].push_back(index);
  }
  Troubles all;
  for (Troubles& part : parallelMapped(codes, [&](const DeviceCode& code) {
         Collector collector(code, contents);
         for (const auto& [device, indices] : targets)
           collector.checkOn(device, indices);
         for (const auto& [driver, indices] : withoutGpu)
           collector.checkOnItsOwnTargets(driver, indices);
         return std::move(collector).result();
       })) {
    std::ranges::move(part.list, std::back_inserter(all.list));
    all.oldestDriver = std::max(all.oldestDriver, part.oldestDriver);
  }
  return all;
}

} // namespace abicheck
