#include "rules/device_findings.h"
#include "support/collections.h"

namespace abicheck {
namespace {

std::string targetsOf(const Trouble& trouble) {
  return join(mapped(trouble.capabilities(), [](int capability) { return Sm{capability}.str(); }), " ");
}

std::string messageOf(const Trouble& trouble, const std::string& share) {
  const std::string& path = trouble.code->path;
  if (trouble.obstacle == Obstacle::InexactOnTegra)
    return format("{} has no cubin built for exactly {}, which a Jetson is documented to need", path, trouble.gpus());
  if (trouble.isSelfCheck)
    return format("the modules of {} disagree: it is built for {}, but has no code for that{}", path, trouble.gpus(),
                  share);
  const bool isOptional = trouble.severity == Severity::Warning && !share.empty();
  return format("{} has no code for {}{}{}", path, trouble.gpus(), share,
                isOptional ? ", which may be an optional fast path" : "");
}

} // namespace

Finding describeNoImage(const Trouble& trouble, const TroubleFacts& facts) {
  const UnitVerdict& first = trouble.first();
  const std::string share = describeShare(trouble, facts.contents);
  // Where some modules load, the user has to find the others; where none does, one example is enough.
  const std::size_t mostShown = share.empty() ? 1 : 3;
  Finding finding{.rule = "no-kernel-image", .message = messageOf(trouble, share)};
  finding.cause = format("{} {} from {}", nameOf(trouble.severity), targetsOf(trouble), describeImages(*first.unit));
  for (const UnitVerdict& unit : std::span(trouble.units).first(std::min(trouble.units.size(), mostShown)))
    finding.evidence.push_back({"found", describeImages(*unit.unit) + describeKernels(unit, facts)});
  if (trouble.units.size() > mostShown)
    finding.evidence.push_back({"found", format("and {}", counted(trouble.units.size() - mostShown, "more module"))});
  if (first.best.binary->role == Role::DeviceCode && first.unit->alternatives.size() > 1)
    finding.evidence.push_back(
        {"among",
         listed(mapped(first.unit->alternatives, [](const ModuleRef& each) { return each.binary->path(); }), 4)});
  if (trouble.obstacle == Obstacle::InexactOnTegra)
    finding.symptom = symptomOf(CudaResult::NoBinaryForGpu);
  if (trouble.devices[0].jit == JitPolicy::ForcePtx && first.best.module->inContainer) {
    finding.evidence.push_back({"because", "CUDA_FORCE_PTX_JIT=1 hides every cubin"});
    finding.fixes.emplace_back("unset CUDA_FORCE_PTX_JIT");
  }
  const std::string asPtx = format("nvcc -ptx -arch={} ...", virtualName({trouble.capabilities().front()}));
  if (first.best.binary->format == Format::Ptx) {
    const Build::Kind build = facts.buildOf(*first.best.binary).kind;
    if (build != Build::Kind::Installed && build != Build::Kind::CMake)
      finding.fixes.push_back(asPtx);
  }
  appendAll(finding.fixes, addTargetsFixes(trouble, facts));
  if (first.best.binary->format == Format::Cubin)
    finding.fixes.push_back(asPtx + "  # or load PTX, which also runs on later GPUs");
  return finding;
}

} // namespace abicheck
