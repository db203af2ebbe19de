#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <algorithm>
#include "cpu-backend/watch/run/findings.h"

namespace kl::cpu::watch {

/// The mark of a byte of local or private memory that has not been written. A read turns it into a mark that
/// stands for that read.
inline constexpr Mark never_written = 0xffff'ffff;

/// Remembers the reads of unwritten memory in one work-group, until their values are used.
class UnwrittenReads {
public:
  UnwrittenReads(const Tables& tables, Findings& findings);

  void begin_group();

  /// The mark of a value that is read from these bytes, which start at `offset` in `object`.
  Mark read(std::span<const Mark> bytes, const Event& event, std::uint32_t object, std::int64_t offset) {
    Mark worst = 0;
    for (const Mark mark : bytes) worst = std::max(worst, mark);
    return worst == never_written ? remember(event, object, offset) : worst;
  }

  void use(const Event& event, Mark mark);

private:
  struct Read {
    Event event;
    std::uint32_t object;
    std::int64_t offset;
  };

  Mark remember(const Event& event, std::uint32_t object, std::int64_t offset);

  Findings& findings_;
  Mark first_mark_;  ///< those below it stand for declarations
  std::vector<Read> reads_;
  std::vector<Mark> latest_;  ///< by site
};

}  // namespace kl::cpu::watch
