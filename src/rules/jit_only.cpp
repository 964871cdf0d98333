#include "rules/device_findings.h"
#include "support/collections.h"

namespace abicheck {

Finding describeJit(const Trouble& trouble, const TroubleFacts& facts) {
  const Image& image = *trouble.first().verdict.image;
  Finding finding{.rule = "jit-only",
                  .cause = format("{} {} on {}", nameOf(trouble.severity), image.target.str(), trouble.gpus())};
  finding.message = format("{} runs on {} only by compiling its compute_{} PTX", trouble.code->path, trouble.gpus(),
                           image.target.digits());
  finding.evidence = {{"found", describeImages(*trouble.first().unit)}};
  if (trouble.obstacle == Obstacle::JitDisabled) {
    finding.message += ", and CUDA_DISABLE_PTX_JIT=1 forbids that";
    finding.fixes.emplace_back("unset CUDA_DISABLE_PTX_JIT");
  } else {
    finding.symptom = trouble.severity == Severity::Warning
                          ? "a slow first start, and code that uses nothing newer than its target"
                          : "a slow first start";
  }
  appendAll(finding.fixes, addTargetsFixes(trouble, facts));
  return finding;
}

} // namespace abicheck
