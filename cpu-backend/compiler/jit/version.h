#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/compiler/diagnostics.h"
#include "cpu-backend/compiler/launch_layout.h"
#include "cpu-backend/compiler/tactic.h"

namespace kl::cpu {

/// A kernel compiled under one `Specialisation`.
struct Version {
  LaunchLayout layout;
  Doubts doubts;
  std::uint64_t compile_ns = 0;
  /// Whether it takes so long to compile that one contradicted fact gives up all sizes and values.
  bool is_large = false;
  std::vector<std::string> objects;
  std::vector<Remark> remarks;

  /// For the disk cache, whose entries only the same build of the driver reads.
  std::string serialise() const;
  static std::optional<Version> parse(std::string_view bytes);
};

}  // namespace kl::cpu
