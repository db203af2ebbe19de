#pragma once

#include <memory>

#include "core/capture/layer/driver.h"
#include "core/model/recorded_launch.h"

namespace kl::layer {

struct Program {
  std::vector<RecordedSource> sources;
  bool is_from_source = false;  ///< So that a build gives its source options.
  std::string obstacle;         ///< Why there are no sources.
  double build_ns = 0;
  std::map<std::uint32_t, std::string> constants;  ///< Of SPIR-V, by id, for its next build.

  /// The same in every run that builds the same text, headers and options.
  std::string identity() const;
};

/// Never null.
std::shared_ptr<const Program> program_state(cl_program handle);

/// Follows sources through builds, links and binaries.
void intercept_programs(cl_icd_dispatch& table);

}  // namespace kl::layer
