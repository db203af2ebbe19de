#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/build.h"
#include "core/model/check.h"
#include "core/model/status.h"
#include "core/model/threading.h"
#include "core/model/values.h"

namespace kl {

struct Inspection;

struct Transfer {
  std::uint64_t bytes = 0;
  double time_ns = 0;
};

struct LaunchRate {
  int batch = 1;  ///< Launches on each queue between waits.
  int queues = 1;
  double per_second = 0;
};

/// What launching the cell's first kernel costs. Times are medians.
struct LaunchCosts {
  double round_trip_ns = 0;  ///< From the enqueue call to the end of the wait, by the host's clock.
  double enqueue_ns = 0;     ///< The enqueue call alone.
  double queued_to_submitted_ns = 0;
  double submitted_to_started_ns = 0;
  double started_to_ended_ns = 0;
  std::vector<LaunchRate> rates;
  std::vector<Transfer> uploads;  ///< By size.
  std::vector<Transfer> downloads;

  /// A kernel shorter than this spends most of its round trip outside the kernel.
  double overhead_ns() const {
    return round_trip_ns > started_to_ended_ns ? round_trip_ns - started_to_ended_ns : 0;
  }
};

/// One variant or baseline, with one value for each parameter, on one device with one flag set.
struct Cell {
  std::string experiment;
  std::string variant;
  Values problem;
  Values tuning;                     ///< Only those that the variant uses.
  std::optional<int> compute_units;  ///< Only in a sweep of them.
  std::string device;
  std::string flag_set;                ///< Its name.
  std::string flags;                   ///< Its text.
  std::optional<Threading> threading;  ///< Only of a native baseline.

  /// A cell that has not finished is `cancelled`.
  Status status = Status::cancelled;
  std::string message;  ///< Why it is not ok, and what to do next.
  Stage stage = Stage::none;
  std::string cl_error;               ///< "CL_OUT_OF_RESOURCES".
  std::vector<std::string> warnings;  ///< Reasons to doubt its figures.

  std::shared_ptr<const Build> build;  ///< Null until built. Cells with the same outcome may share one.
  Check check;
  std::string printed;  ///< The kernel's printf output in the verifying launch.

  std::vector<double> samples_ns;  ///< Kernel time of all the steps, in the order taken.
  /// How many samples each turn gave. Those of one turn are not independent: see estimate().
  std::vector<int> turns;
  double wall_ns = 0;  ///< The median of the same samples by the host's clock.
  double first_launch_ns = 0;
  /// On the built-in device: the median when arguments are not treated as constants. 0 when not measured.
  double unspecialised_ns = 0;
  Transfer upload;
  Transfer download;
  int threads = 0;                    ///< The compute units or threads that it ran on.
  bool dropped = false;               ///< Tuning stopped sampling it early, as no contender.
  bool shares_samples = false;        ///< They are those of an earlier try with the same code and launch.
  std::vector<std::uint64_t> global;  ///< Of the first launch.
  std::vector<std::uint64_t> local;   ///< Empty when the driver chose.
  std::uint64_t launches = 0;         ///< In one sample.
  std::optional<double> flops;        ///< In one sample.
  std::optional<double> bytes;
  std::optional<LaunchCosts> launch_costs;
  std::shared_ptr<const Inspection> inspection;  ///< Null if it was not watched.

  bool is_baseline() const { return threading.has_value(); }
  /// `problem`, `tuning`, then "compute_units": the file's `params`.
  Values params() const;
  /// Identifies the cell in a run and across runs: experiment, variant, params, device and flags.
  std::string key() const;
};

}  // namespace kl
