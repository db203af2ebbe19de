#pragma once

#include <string>
#include <vector>

#include "core/analysis/winners.h"

namespace kl {

/// How every format starts.
inline constexpr std::string_view winners_title = "Tuning winners from Kernel Lab";

/// One step's launch. In a loop, that of the first pass.
struct ShippedLaunch {
  std::string kernel;
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;  ///< Empty leaves it to the driver.
  std::string global_formula;        ///< "n / 4, n", for other sizes.
  Values local_bytes;                ///< Of its local arguments, in the experiment's order.
  Values scalars;                    ///< Its arguments that depend on tuning values.
};

/// All that a program needs to repeat a cell.
struct ShippedSetting {
  const Cell* cell = nullptr;
  const Device* device = nullptr;  ///< Null for the one setting for all devices.
  std::string options;
  std::vector<std::pair<std::string, std::string>>
      macros;  ///< Those that `options` define for the experiment.
  std::vector<ShippedLaunch> launches;
  std::string mark;
  double time_ns = 0;
  double start_ns = 0;  ///< 0 when the starting point failed.

  struct Cost {
    std::string device;
    double time_ns = 0;
    double ratio = 1;  ///< To the device's own best.
  };
  std::vector<Cost> costs;  ///< Of the one setting for all devices.
};

/// One experiment's settings: each device's winners, then those for all devices.
struct Shipment {
  const Experiment* experiment = nullptr;
  std::vector<ShippedSetting> settings;
};

/// Of the experiments and devices of the `cells`, where they have winners. It points into the analysis.
std::vector<Shipment> make_shipments(const Analysis& analysis, const Cells& cells);

/// What a setting costs on each device: "pocl 1.20 ms (1.08× its best), ...".
std::string describe_costs(const ShippedSetting& setting);

std::string to_c_header(const std::vector<Shipment>& shipments);

}  // namespace kl
