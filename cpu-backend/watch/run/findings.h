#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "cpu-backend/watch/run/layout.h"

namespace kl::cpu::watch {

enum class FindingKind { out_of_bounds, misaligned, constant_write, race, unwritten, divergent_barrier, nan };

/// Stands for the kernel's end, as the site that a work-item has come to.
inline constexpr std::uint32_t end_site = 0xffff'ffff;
inline constexpr std::uint32_t no_object = 0xffff'ffff;

struct Event {
  std::uint32_t site = 0;
  ItemNumber item;
};

struct Finding {
  FindingKind kind = FindingKind::out_of_bounds;
  Event event;                 ///< where it shows
  std::optional<Event> other;  ///< the other side of a race or barrier, or where a bad value came from
  std::uint32_t object = no_object;
  std::int64_t offset = 0;
  /// For an index that has left a row or a member: the index itself is in `offset`, and this is the length.
  std::uint64_t part_length = 0;
  std::uint64_t count = 1;
};

/// One example of each kind of fault at each pair of sites, however often it happens: that of the lowest
/// work-item.
class Findings {
public:
  void add(const Finding& finding);
  void add(const Findings& others);
  /// In the order of their work-items.
  std::vector<Finding> list() const;

private:
  std::map<std::tuple<FindingKind, std::uint32_t, std::uint32_t, std::uint32_t>, Finding> found_;
};

}  // namespace kl::cpu::watch
