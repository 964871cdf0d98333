#include "fix/retarget.h"

#include "cuda/architectures.h"
#include "cuda/releases.h"
#include "support/collections.h"

namespace abicheck {
namespace {

template <class Spell> std::string spelled(const TargetList& targets, std::string_view separator, Spell spell) {
  std::set<Sm> all = targets.cubins;
  all.insert(targets.ptx.begin(), targets.ptx.end());
  return join(mapped(all, spell), separator);
}

std::string cmakeCommand(const Build& build, const TargetList& targets, const std::string& torchList) {
  if (contains(build.script, "\nTORCH_CUDA_ARCH_LIST:") || contains(build.script, "\nTorch_DIR:"))
    return build.cmake(format("-DTORCH_CUDA_ARCH_LIST=\"{}\"", torchList));
  const std::string list = spelled(
      targets, ";", [&](Sm target) { return target.digits() + (targets.cubins.contains(target) ? "" : "-virtual"); });
  if (!build.architecturesLine.empty())
    return format(
        "set the architectures to \"{}\" at {}, which overrides -DCMAKE_CUDA_ARCHITECTURES; then: cmake --build {}",
        list, build.architecturesLine, shellPath(build.folder));
  return build.cmake(format("-DCMAKE_CUDA_ARCHITECTURES=\"{}\"", list));
}

std::optional<std::string> makeCommand(const Build& build, const TargetList& targets) {
  if (build.hasSwitch("SMS"))
    return build.make(format("SMS=\"{}\"", spelled(targets, " ", &Sm::digits)));
  for (const std::string_view name : {"GENCODE_FLAGS", "NVCC_GENCODE", "GENCODE", "ARCH_FLAGS"})
    if (build.hasSwitch(name))
      return build.make(format("{}=\"{}\"", name, gencodeFlags(targets)));
  for (const std::string_view name : {"EXTRA_NVCCFLAGS", "EXTRA_NVCC_FLAGS"})
    if (build.hasSwitch(name))
      return build.make(format("{}=\"{}\"", name, gencodeFlags(targets)));
  // nvcc itself reads this variable from 11.5 on, whatever the Makefile says.
  if (build.kind == Build::Kind::Make && contains(lowercase(build.script), "nvcc"))
    return build.make(format("NVCC_APPEND_FLAGS=\"{}\"", gencodeFlags(targets)));
  return std::nullopt;
}

std::string command(const Build& build, const Binary& binary, const TargetList& targets,
                    std::optional<Toolkit> toolkit) {
  const std::string torchList =
      spelled(targets, ";", [&](Sm target) { return target.dotted() + (targets.ptx.contains(target) ? "+PTX" : ""); });
  // A cubin or a PTX file holds one target; a fatbin holds many, and loads through the same calls.
  std::string nvcc = format("nvcc {}{} ...{}", binary.role == Role::DeviceCode ? "-fatbin " : "", gencodeFlags(targets),
                            targets.isLto ? "  # in place of -arch and -dlto" : "");
  const bool isLoosePtx = binary.format == Format::Ptx;
  if (isLoosePtx && build.kind == Build::Kind::CMake && !targets.cubins.empty()) {
    const Sm oldest = *targets.cubins.begin();
    return cmakeCommand(build, {.ptx = {oldest}}, oldest.dotted() + "+PTX");
  }
  if (isLoosePtx || binary.format == Format::Cubin)
    return nvcc;
  switch (build.kind) {
  case Build::Kind::CMake: return cmakeCommand(build, targets, torchList);
  case Build::Kind::Torch:
    return format("TORCH_CUDA_ARCH_LIST=\"{}\" pip install --no-build-isolation --force-reinstall --no-deps {}",
                  torchList,
                  build.folder == "." || build.folder.starts_with('/') ? shellPath(build.folder)
                                                                       : shellQuote("./" + build.folder));
  case Build::Kind::Clang:
    return format("clang++ {} ...", spelled(targets, " ", [](Sm target) { return "--offload-arch=" + target.str(); }));
  default: break;
  }
  if (const auto make = makeCommand(build, targets);
      make && !(contains(*make, "NVCC_APPEND_FLAGS") && toolkit && *toolkit < Toolkit{11, 5}))
    return *make;
  return nvcc;
}

/// The toolkit nearest to `current` that builds for every wanted GPU.
std::optional<Toolkit> toolkitFor(const std::vector<int>& wanted, Toolkit current) {
  std::optional<Toolkit> nearest;
  for (const Release& release : releases())
    if (std::ranges::all_of(wanted, [&](int capability) { return toolkitBuilds(release.toolkit, {capability}); }) &&
        (!nearest || release.toolkit <= current) && release.toolkit != Toolkit{12, 7})
      nearest = release.toolkit;
  return nearest;
}

std::vector<std::string> installFixes(const Build& build, const std::vector<int>& wanted) {
  const std::string gpus = listed(mapped(wanted, [](int capability) { return Sm{capability}.str(); }));
  const std::string name = shellQuote(build.package.name);
  return {format("{}  # or any build of it that covers {}",
                 build.install(build.package.isConda ? "--update-specs " + name : "--upgrade " + name), gpus)};
}

} // namespace

void TargetList::add(const Module& module) {
  for (const Image& image : module.images)
    if (image.target.number != 0 && image.kind != ImageKind::Unknown)
      (image.kind == ImageKind::Ptx ? ptx : cubins).insert(image.target);
  isLto |= findIf(module.images, [](const Image& image) { return image.kind == ImageKind::Lto; }) != nullptr;
}

/// sm_21 has no virtual architecture of its own.
std::string virtualName(Sm target) {
  return "compute_" + (target.number == 21 ? Sm{20} : target).digits();
}

std::string gencodeFlags(const TargetList& targets) {
  std::vector<std::string> flags = mapped(targets.cubins, [&](Sm target) {
    return format("-gencode arch={},code={}_{}", virtualName(target), targets.isLto ? "lto" : "sm", target.digits());
  });
  for (const Sm target : targets.ptx)
    flags.push_back(format("-gencode arch={0},code={0}", virtualName(target)));
  return join(flags, " ");
}

std::optional<Toolkit> likelyToolkit(const Module& module) {
  const Image* ptx = findIf(module.images, [](const Image& image) { return image.kind == ImageKind::Ptx; });
  const Release* release = module.toolkit || !ptx ? nullptr : firstReleaseReading(ptx->isa);
  return release ? release->toolkit : module.toolkit;
}

std::vector<std::string> retargetFixes(const Build& build, const Binary& binary, TargetList targets,
                                       const std::vector<int>& wanted, std::optional<Toolkit> toolkit) {
  if (build.kind == Build::Kind::Installed)
    return installFixes(build, wanted);
  const TargetList original = targets;
  for (const int capability : wanted)
    targets.cubins.insert({capability == 110 && toolkit && toolkitBuilds(*toolkit, {101}) ? 101 : capability});
  const auto isBuildable = [&](int capability) {
    return !toolkit || *toolkit > releases().back().toolkit || toolkitBuilds(*toolkit, {capability}) ||
           (capability == 110 && toolkitBuilds(*toolkit, {101}));
  };
  if (std::ranges::all_of(wanted, isBuildable))
    return {command(build, binary, targets, toolkit)};

  const Toolkit current = toolkit.value_or(Toolkit());
  const auto other = toolkitFor(wanted, current);
  if (!other)
    return {format("build once for each of {}: no known toolkit builds for all of them",
                   listed(mapped(wanted, [](int capability) { return Sm{capability}.str(); })))};
  std::vector<std::string> lost;
  for (std::set<Sm>* list : {&targets.cubins, &targets.ptx})
    std::erase_if(*list, [&](Sm target) {
      if (!toolkitBuilds(*other, target))
        appendUnique(lost, target.str());
      return !toolkitBuilds(*other, target);
    });
  std::vector<std::string> fixes{format("{}  # with CUDA {} or {}: {} cannot build for this GPU{}",
                                        command(build, binary, targets, other), other->str(),
                                        *other > current ? "later" : "earlier", current.str(),
                                        lost.empty() ? "" : format(", and {} drops {}", other->str(), listed(lost)))};
  // PTX reaches GPUs that are newer than the toolkit.
  const Architecture* newest = nullptr;
  for (const Architecture& architecture : architectures())
    if (!architecture.isTegra && architecture.capability <= wanted.front() &&
        toolkitBuilds(current, {architecture.capability}))
      newest = &architecture;
  if (*other > current && newest &&
      !findIf(original.ptx, [](Sm target) { return target.suffix == Sm::Suffix::None; })) {
    targets = original;
    targets.ptx.insert({newest->capability});
    fixes.push_back(format("{}  # with CUDA {}: the driver compiles the PTX at first use",
                           command(build, binary, targets, current), current.str()));
  }
  return fixes;
}

} // namespace abicheck
