#include "read/llvm_bridge.h"

#include "support/text.h"

#include <llvm/Support/ErrorHandling.h>

#include <mutex>
#include <new>

namespace abicheck {

LlvmInput::LlvmInput(const Bytes& bytes) : bytes_(bytes), mapping_(bytes) {
  static std::once_flag handlersInstalled;
  std::call_once(handlersInstalled, [] {
    // LLVM has unwind tables and no clean-up code, so throwing through it leaks a little and breaks nothing.
    llvm::install_fatal_error_handler(
        [](void*, const char* reason, bool) { throw Error(Error::Kind::Damaged, reason); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  });
}

Bytes LlvmInput::bytesOf(llvm::StringRef view, std::string_view field) const {
  return view.empty() ? Bytes() : bytes_.slice(view.data() - mapping_.text().data(), view.size(), field);
}

void LlvmInput::check(llvm::Error error, std::string_view field) const {
  const std::string reason = error ? llvm::toString(std::move(error)) : "";
  mapping_.verify();
  if (!reason.empty())
    throw Error(Error::Kind::Damaged, format("{}: {}", field, reason));
}

} // namespace abicheck
