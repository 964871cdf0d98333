#include "support/parallel.h"

#include <llvm/Support/Parallel.h>

#include <exception>
#include <mutex>

namespace abicheck {

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
  // One item stays on this thread: that starts no pool, and leaves the cores to the loops inside it.
  if (count < 2) {
    if (count == 1)
      work(0);
    return;
  }
  // The work is short and bound by memory, so more threads than this only cost start-up time and address space.
  constexpr unsigned mostThreads = 16;
  static const bool isConfigured = (llvm::parallel::strategy = {.ThreadsRequested = mostThreads, .Limit = true}, true);
  static_cast<void>(isConfigured);
  std::mutex mutex;
  std::exception_ptr failure;
  llvm::parallelFor(0, count, [&](std::size_t index) {
    try {
      work(index);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure)
        failure = std::current_exception();
    }
  });
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace abicheck
