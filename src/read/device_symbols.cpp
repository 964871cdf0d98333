#include "read/device_symbols.h"

#include "support/collections.h"
#include "support/text.h"

namespace abicheck {

bool isDriverFunction(std::string_view name) {
  constexpr std::string_view names[] = {"vprintf",      "vfprintf",  "malloc",          "free",
                                        "__assertfail", "__profile", "cudaGraphLaunch", "cudaGraphSetConditional"};
  return includes(names, name) || name.starts_with("__cuda_syscall") || name.starts_with("cnp") ||
         name.starts_with("cudaGraphKernelNode");
}

bool isUserVariable(std::string_view name) {
  constexpr std::string_view prefixes[] = {"$",         ".nv", "__nv_reserved", "__cudart_", "__unnamed_", "__T",
                                           "__const_$", "_ZZ", "_ZTV",          "_SREG",     "_param"};
  constexpr std::string_view namespaces[] = {"4cuda3std", "4cuda6ranges", "6thrust", "3cub", "4cute"};
  return !name.empty() && !findIf(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) &&
         !contains(name, "$str") &&
         !(contains(name, "_ZN") && findIf(namespaces, [&](std::string_view space) { return contains(name, space); }));
}

} // namespace abicheck
