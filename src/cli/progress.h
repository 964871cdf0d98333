#pragma once

#include <atomic>
#include <cstddef>
#include <thread>

namespace abicheck {

/// While it lives, a line on the terminal counts files. It appears only if the work takes a noticeable time.
class Progress {
public:
  Progress();
  std::atomic<std::size_t>* counter() { return &count_; }

private:
  std::atomic<std::size_t> count_ = 0;
  std::jthread thread_;
};

} // namespace abicheck
