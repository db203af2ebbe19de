#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cpu-backend/watch/run/findings.h"

namespace kl::cpu::watch {

/// Sees that a group's work-items start the same asynchronous copies and wait for them, and that they give
/// their barriers the same flags.
class Meetings {
public:
  Meetings(const Layout& layout, Findings& findings) : tables_(layout.tables), findings_(findings) {}

  void begin_group(std::uint64_t group, std::size_t items);
  void meet(std::uint32_t item, std::uint32_t site, std::uint64_t arguments);
  /// Once all are at one barrier, or `have_returned`.
  void compare(bool have_returned);

private:
  struct Calls {
    std::uint64_t hash = 0;              ///< of those since the last barrier
    std::optional<std::uint32_t> named;  ///< the one that a finding names: the latest copy, or else any
    std::optional<std::uint32_t> unfinished_copy;
  };

  const Tables& tables_;
  Findings& findings_;
  std::uint64_t group_ = 0;
  std::vector<Calls> calls_;  ///< by work-item
};

}  // namespace kl::cpu::watch
