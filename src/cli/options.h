#pragma once

#include "policy/config.h"

#include <optional>
#include <string>
#include <vector>

namespace abicheck {

/// The command line, as typed.
struct Options {
  /// Paths, or the words of a message.
  std::vector<std::string> operands;
  TargetSettings target;
  std::string format = "text";
  /// FORMAT=FILE.
  std::vector<std::string> reports;
  std::string failOn;
  bool notes = false;

  std::string config;
  bool ignoresConfig = false;
  std::vector<std::string> excludes;
  std::string baseline;
  std::string newBaseline;
  std::string previous;

  bool kernels = false;
  bool libraries = false;

  std::string kernel;
  std::optional<std::string> signature;
  std::optional<std::string> pack;
  std::vector<std::string> includes;
  bool load = false;
};

// Each returns the exit status.
int runCheck(const Options& options);
int runInspect(const Options& options);
int runPreflight(const Options& options);
int runMachine(const Options& options);
int runExplain(const Options& options);

/// Parses the arguments after the program's name, and runs the command that they name.
int runCommandLine(std::vector<std::string> arguments);

} // namespace abicheck
