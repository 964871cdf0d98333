// Libraries opened at run time, and child processes.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace abicheck {

/// Never closed: the CUDA driver does not survive being unloaded.
class DynamicLibrary {
public:
  static DynamicLibrary open(const std::string& name);
  /// Empty unless the process has loaded it already.
  static DynamicLibrary alreadyLoaded(const std::string& name);

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it did not open.
  const std::string& error() const { return error_; }
  /// The file that defines `symbol`.
  std::string fileOf(const char* symbol) const;

  /// Null if the library lacks it.
  template <class Function> Function find(const char* symbol) const {
    return reinterpret_cast<Function>(address(symbol));
  }

private:
  void* address(const char* symbol) const;

  void* handle_ = nullptr;
  std::string error_;
};

/// What `work` returns in a child process; nothing if the child crashes or outlasts `limit`.
std::optional<std::string> runInChild(const std::function<std::string()>& work, std::chrono::seconds limit);

} // namespace abicheck
