#pragma once

#include <optional>

#include "core/model/capture.h"

namespace kl {

/// One lane, or one kind of activity, in slices of equal time.
struct TimelineRow {
  struct Slice {
    double busy = 0;                  ///< From 0 to 1.
    std::optional<std::size_t> work;  ///< What took the most of it.
  };
  std::string label;
  std::vector<Slice> slices;
};

enum class TimelineRows { by_lane, by_activity };

/// Rows that nothing falls in during the whole run are left out.
std::vector<TimelineRow> timeline(const Capture& capture, TimelineRows rows, double from_ns, double to_ns,
                                  std::size_t slices);

/// The whole run by activity, in block characters, above its axis.
std::string timeline_text(const Capture& capture, std::size_t slices);

}  // namespace kl
