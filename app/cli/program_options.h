#pragma once

#include "app/cli/lab_options.h"
#include "core/capture/program_run.h"

namespace kl::cli {

/// What `capture` and `replay` share.
struct ProgramOptions {
  LabOptions lab;
  std::string device;
  std::vector<std::string> command;

  /// --device, --driver, --timeout and the words after "--".
  void declare(Options& options);
  /// Throws Error before the program starts, or says on stderr why it did not reach the layer.
  ProgramRun run(const journal::Instructions& instructions, const std::filesystem::path& journal) const;
};

/// The exit status of a program that ended with this. If a signal killed it, that kills this process too.
int end_as(int status);

}  // namespace kl::cli
