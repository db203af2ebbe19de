#pragma once

#include "app/cli/lab_options.h"

namespace kl::cli {

/// What `run` and `tune` share: their files, and the bounds of a search.
struct RunningOptions {
  std::string output;
  std::string outputs_folder;
  std::string experiment_file;
  bool resume = false;
  std::optional<double> search_seconds;
  std::optional<double> tries;

  void declare(Options& options);

  /// Throws Error, before any work, for options that cannot be used.
  RunOptions run_options(const LabOptions& lab) const;
  /// Either bound replaces both of the experiment's.
  void bound_search(Measure& measure) const;
  /// If that was asked for.
  void save_experiment(const std::vector<Experiment>& experiments) const;
  /// Writes the report, and says what became of the files. False if the report failed.
  bool wind_up(const Results& results) const;
};

}  // namespace kl::cli
