#include "cuda/selection.h"

#include "cuda/architectures.h"

#include <tuple>

namespace abicheck {

bool cubinRunsOn(Sm target, int capability) {
  target.number = currentNumber(target.number);
  capability = currentNumber(capability);
  if (target.number == capability)
    return true;
  // A Tegra cubin is taken to run on its own chip only. The other way round, reports conflict: callers warn.
  return target.suffix != Sm::Suffix::Specific && target.major() == capability / 10 && target.number < capability &&
         !isTegra(target.number);
}

bool ptxCompilesFor(Sm target, int capability) {
  if (target.suffix != Sm::Suffix::None)
    return cubinRunsOn(target, capability);
  return currentNumber(target.number) <= currentNumber(capability);
}

const Image* chooseImage(std::span<const Image> images, int capability, JitPolicy jit) {
  const auto rank = [](const Image& image) {
    return std::tuple(image.isCubin(), currentNumber(image.target.number), image.target.suffix);
  };
  const Image* best = nullptr;
  for (const Image& image : images) {
    const bool usable = image.isCubin() ? jit != JitPolicy::ForcePtx && cubinRunsOn(image.target, capability)
                                        : image.kind == ImageKind::Ptx && ptxCompilesFor(image.target, capability);
    const bool winsTie = image.kind == ImageKind::Ptx && image.target == Sm{capability};
    if (usable && (!best || rank(image) > rank(*best) || (winsTie && rank(image) == rank(*best))))
      best = &image;
  }
  return best;
}

} // namespace abicheck
