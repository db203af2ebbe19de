#pragma once

#include <string>
#include <vector>
#include "core/model/build.h"
#include "core/model/signature.h"
#include "core/model/status.h"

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

/// What Oclgrind found in one variant.
struct CheckResult {
  std::string variant;
  Values params;
  Status status = Status::cancelled;  ///< `wrong` when there are findings.
  std::string message;
  std::vector<Diagnostic> findings;  ///< One for each kind of fault and source line.
  std::string log;
  std::string coverage;  ///< In words: "2 of 4096 work-groups in each of 3 launches".
};

}  // namespace kl
