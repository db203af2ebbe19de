#pragma once

#include <string>
#include <vector>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/run/lab.h"

namespace kl::cli {

/// The options that several commands share.
struct LabOptions {
  std::vector<std::string> drivers;
  std::vector<std::string> hosts;
  std::vector<std::string> slurm;
  std::vector<std::string> compilers;
  Overrides overrides;
  RunOptions run;

  /// --driver, --host, --slurm, --compiler and --timeout.
  void declare_machines(Options& options);
  /// --device, --flags, --options and --set.
  void declare_matrix(Options& options);
  /// --arg, --global, --local, --kernel, --bare and --variant.
  void declare_launch(Options& options);

  /// The user's settings with the command line's additions.
  Settings settings() const;
};

/// A Lab that Ctrl-C stops, with its devices found.
class LabSession {
public:
  explicit LabSession(const LabOptions& options);

  /// Everything that the targets mean, with the options' overrides.
  std::vector<Experiment> open(const std::vector<std::string>& targets);
  /// Prints why each driver or host that the command line named gave no device, and says whether one did.
  bool report_missing() const;
  /// `failed` as an exit status, unless the command was interrupted.
  int exit_status(bool failed) const;

  const LabOptions& options;
  Interrupts interrupts;
  ProgressLine progress;
  Lab lab;
  Inventory inventory;
};

}  // namespace kl::cli
