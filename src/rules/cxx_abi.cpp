#include "link/mangling.h"
#include "read/input_file.h"
#include "rules/checks.h"
#include "rules/context.h"
#include "support/collections.h"
#include "support/parallel.h"
#include "support/paths.h"

namespace abicheck {
namespace {

Finding describeStrings(const Context& context, const Binary& user, std::string_view wanted, const Binary& provider, std::string_view symptom) {
  const int right = usesNewStringAbi(wanted) ? 0 : 1;
  const std::string flag = format("-D_GLIBCXX_USE_CXX11_ABI={}", right);
  const Build build = context.builds.of(user);
  Finding finding{.rule = "cxx-abi", .path = user.path(), .cause = format("{} {}", flag, fileName(provider.path())), .symptom = format("\"{} {}\"", symptom, wanted)};
  finding.message = format("{} is built with the {} std::string, and {} with the {}", context.builds.withOwner(user), right == 1 ? "old" : "new", context.builds.withOwner(provider), right == 1 ? "new" : "old");
  finding.evidence = {{"needs", format("{}, which is defined only with _GLIBCXX_USE_CXX11_ABI={}", demangle(wanted), right)}};
  if (build.kind == Build::Kind::Installed)
    finding.fixes = {format("{}  # or its cxx11abi{} build", build.install(format("--force-reinstall{} {}", build.package.isConda ? "" : " --no-deps --no-build-isolation --no-binary :all:", shellQuote(build.package.name))), right == 1 ? "TRUE" : "FALSE")};
  else
    finding.fixes = {build.kind == Build::Kind::CMake ? build.cmake(format("-DCMAKE_CXX_FLAGS={0} -DCMAKE_CUDA_FLAGS={0}", flag)) : format("c++ {} ...  # rebuild {}; nvcc takes the same flag", flag, printable(fileName(user.path())))};
  return finding;
}

/// The old std::string is mangled "Ss", which other names hold by chance, so this only narrows the search.
bool mayUseOldStrings(std::string_view symbol) { return symbol.starts_with("_Z") && contains(symbol, "Ss") && !usesNewStringAbi(symbol); }

void checkObjectStrings(const Context& context, Findings& findings) {
  std::vector<const Binary*> objects = context.linkSets.objects();
  std::erase_if(objects, [](const Binary* object) { return object->abi.os != Os::Linux; });
  if (objects.empty())
    return;
  using Use = std::pair<const Binary*, std::string_view>;
  const auto isCandidate = [](std::string_view name) { return usesNewStringAbi(name) || mayUseOldStrings(name); };
  const std::vector<Use> imports = parallelGathered(objects, [&](const Binary* object) {
    std::vector<Use> uses;
    for (const Symbol& symbol : symbolsOf(*object).imports)
      if (!symbol.weak && isCandidate(symbol.name) && !symbol.name.starts_with("_ZNS") && !symbol.name.starts_with("_ZNKS"))
        uses.emplace_back(object, symbol.name);
    return uses;
  });
  std::multimap<std::string, Use> undefined;
  for (const Use& use : imports)
    if (context.linkSets.definersOf(use.second).empty() && !context.linkSets.isStandard(use.second))
      undefined.emplace(baseName(use.second), use);
  undefined.erase("");
  if (undefined.empty())
    return;
  const auto providers = context.inventory.binaries();
  appendAll(findings, parallelGathered(providers, [&](const Binary* provider) {
    Findings found;
    const bool mayProvide = provider->abi.os == Os::Linux && (provider->role == Role::Object || provider->role == Role::Library);
    for (const Symbol& symbol : mayProvide ? symbolsOf(*provider).exports() : std::vector<Symbol>()) {
      // Every identifier of a mangled name follows its length.
      for (std::size_t at = 0; (at = symbol.name.find_first_of("123456789", at)) != std::string_view::npos && symbol.name.starts_with("_Z");) {
        const std::size_t start = std::min(symbol.name.find_first_not_of("0123456789", at), symbol.name.size());
        const std::string_view identifier = symbol.name.substr(start, parseNumber(symbol.name.substr(at, start - at)).value_or(0));
        for (auto [entry, end] = undefined.equal_range(std::string(identifier)); entry != end; ++entry)
          if (const auto& [user, wanted] = entry->second; user->abi == provider->abi && areStringAbiTwins(wanted, symbol.name))
            found.push_back(describeStrings(context, *user, wanted, *provider, "undefined reference to"));
        at = start + identifier.size();
      }
    }
    return found;
  }));
}

using Setting = std::pair<std::string, std::string>;

/// The first /FAILIFMISMATCH key on which two objects differ, as each has it.
std::optional<std::pair<Setting, Setting>> clash(const Binary& left, const Binary& right) {
  for (const Setting& setting : left.mustMatch)
    if (const Setting* other = findIf(right.mustMatch, [&](const Setting& each) { return each.first == setting.first && each.second != setting.second; }))
      return std::pair(setting, *other);
  return std::nullopt;
}

std::string flagOf(const Setting& setting) {
  if (setting.first == "RuntimeLibrary")
    return "/" + setting.second.substr(0, setting.second.find('_'));
  return format("/D{}={}", setting.first, setting.second);
}

void checkMsvc(const Context& context, Findings& findings) {
  if (!findIf(context.linkSets.objects(), [](const Binary* object) { return !object->mustMatch.empty(); }))
    return;
  for (const LinkConflict& conflict : context.linkSets.conflicts([](const Binary& left, const Binary& right) { return !clash(left, right); })) {
    const auto settings = clash(*conflict.odd, *conflict.other);
    if (!settings)
      continue;
    const auto& [odd, right] = *settings;
    const Build build = context.builds.of(*conflict.odd);
    const std::string flag = flagOf(right);
    Finding finding{.rule = "cxx-abi", .path = conflict.odd->path(), .cause = format("{} {}", odd.first, std::min(odd.second, right.second)), .evidence = {{"because", conflict.evidence}}};
    finding.message = format("{} is built with {}, but is linked with {}, which has {}", finding.path, flagOf(odd), conflict.other->path(), flag);
    finding.symptom = format("\"LNK2038: mismatch detected for '{}': value '{}' doesn't match value '{}'\"", odd.first, odd.second, right.second);
    if (odd.first == "RuntimeLibrary" && build.kind == Build::Kind::CMake)
      finding.fixes.push_back(build.cmake(format("-DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded{}{}", flag.ends_with('d') ? "Debug" : "", flag.starts_with("/MD") ? "DLL" : "")));
    finding.fixes.push_back(odd.first == "_MSC_VER" ? "rebuild both with one version of Visual C++" : format("nvcc -Xcompiler {0} ...  # or cl {0}", shellQuote(flag)));
    findings.push_back(std::move(finding));
  }
}

} // namespace

Findings checkCxxAbi(const Context& context) {
  Findings findings;
  for (const SymbolFault& fault : context.symbolFaults)
    if (fault.kind == SymbolFault::Kind::StringAbi)
      findings.push_back(describeStrings(context, fault.requesterBinary(), fault.symbols[0].name, *fault.process->loaded[fault.provider].binary, "undefined symbol:"));
  checkObjectStrings(context, findings);
  checkMsvc(context, findings);
  return findings;
}

} // namespace abicheck
