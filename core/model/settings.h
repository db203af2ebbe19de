#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kl {

struct DriverSetting {
  std::string path;  ///< An .icd file or a library. Naming an installed driver only adds its variables.
  std::string name;  ///< Replaces the first part of its devices' ids. May be empty.
  std::map<std::string, std::string> environment;

  bool operator==(const DriverSetting&) const = default;
};

enum class Launcher { ssh, slurm };

struct HostSetting {
  std::string name;  ///< For ssh, the destination. It ends the ids of the machine's devices: "nvidia@name".
  Launcher launcher = Launcher::ssh;
  std::vector<std::string> options;          ///< Extra arguments of ssh or srun.
  std::string worker = "kernel-lab-worker";  ///< The worker's path on that machine.

  bool operator==(const HostSetting&) const = default;
};

/// The user's own choices: with the command line, the only place that can name a driver, compiler or host.
struct Settings {
  std::vector<DriverSetting> drivers;
  std::vector<HostSetting> hosts;
  std::vector<std::string> compilers;    ///< For native baselines, besides g++, clang++ and gfortran.
  std::map<std::string, double> prices;  ///< By device id, in any one currency.
  double timeout_seconds = 30;           ///< For one build or launch.
  std::uint64_t memory_budget_bytes =
      0;  ///< For cells that take turns; 0 is a quarter of the machine's memory.

  bool operator==(const Settings&) const = default;
};

}  // namespace kl
