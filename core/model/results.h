#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/cell.h"
#include "core/model/device.h"
#include "core/model/experiment.h"

namespace kl {

/// One run, or several merged: everything that tables, charts and reports show, and all that is needed to run
/// it again.
struct Results {
  std::string lab_version;
  std::string started;  ///< UTC: "2026-01-31T09:30:00Z".
  double duration_seconds = 0;
  bool complete = false;  ///< False while it runs, and after an interruption.
  std::vector<Machine> machines;
  std::vector<Device> devices;          ///< Those that have cells, compilers included.
  std::vector<Experiment> experiments;  ///< As run, overrides applied, with their `files`. Names are unique.
  std::vector<Cell> cells;
  std::vector<std::string> warnings;  ///< About the whole run.
  double timeout_seconds = 0;         ///< For one build or launch; 0 when unknown.

  const Device* find_device(std::string_view id) const;
  const Experiment* find_experiment(std::string_view name) const;
  bool any_failure() const;
};

}  // namespace kl
