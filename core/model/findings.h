#pragma once

#include <string>
#include <vector>
#include "core/model/build.h"
#include "core/model/cell.h"
#include "core/model/signature.h"
#include "core/model/status.h"
#include "core/model/watch.h"

namespace kl {

/// One source built on one device with one flag set.
struct BuildResult {
  std::string experiment;
  std::string source;
  std::string device;
  std::string flag_set;
  std::string flags;
  Status status = Status::cancelled;  ///< ok, build_failed, crashed, timeout, skipped or cancelled.
  std::string message;
  Build build;
  std::vector<KernelSignature> kernels;
  Outline outline;  ///< From the built-in driver alone, after a failed build too.
};

/// What a watched run found in one launch of a variant.
struct CheckResult {
  Cell cell;                          ///< Its variant, values and flags, as planned.
  Status status = Status::cancelled;  ///< `wrong` when there are findings.
  std::string message;
  std::vector<Finding> findings;
  std::string log;       ///< Of the build.
  std::string coverage;  ///< In words: "212 of 4,096 work-groups in 2 of 30 launches".
};

struct TraceRequest {
  WorkItem item;
  std::optional<std::uint64_t> launch;     ///< From 0. By default the first that has the work-item.
  std::optional<OutputElement> writer_of;  ///< In place of those two: whichever last wrote this.
  std::optional<Location> stop_at;         ///< The line of interest.
};

/// One work-item's path.
struct Trace {
  Cell cell;
  std::string kernel;
  std::uint64_t launch = 0;
  std::uint64_t launches = 0;
  WorkItem item;
  std::vector<TraceStep> steps;
  bool cut = false;       ///< The work-item goes on after the last step.
  std::size_t focus = 0;  ///< The step at the line of interest.
};

}  // namespace kl
