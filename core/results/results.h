#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/devices/device.h"
#include "core/experiment/experiment.h"
#include "core/results/cell.h"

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

  const Device* find_device(std::string_view id) const;
  const Experiment* find_experiment(std::string_view name) const;
  bool any_failure() const;
};

inline constexpr int results_format = 1;

std::string to_json_text(const Results& results);
/// Throws Error, naming `file`, for anything but a results file of this or an older format. Runs nothing.
Results parse_results(std::string_view text, const std::string& file);
Results load_results(const std::filesystem::path& path);
/// Atomic.
void save_results(const Results& results, const std::filesystem::path& path);

}  // namespace kl
