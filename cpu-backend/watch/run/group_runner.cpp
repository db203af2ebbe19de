#include "cpu-backend/watch/run/group_runner.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace kl::cpu::watch {
namespace {

/// The turns that a loop which may be waiting gets before the others go first. Retrying an atomic takes a
/// warp as many turns as it has lanes, and should not lose it its place.
constexpr unsigned patience = 4 * max_warp;

/// A power of two.
std::uint32_t slots_for(const Layout& layout) {
  if (layout.tables.has_barriers || layout.tables.polls) return std::bit_ceil(layout.group_size);
  return layout.request.use == Use::profile ? layout.request.gpu.warp : 1;
}

}  // namespace

GroupRunner::GroupRunner(const Layout& layout, Shared& shared)
    : slots(slots_for(layout)),
      observer(layout, shared, slots),
      layout_(layout),
      frames_(layout.tables.frame_bytes * slots) {}

void GroupRunner::step(std::uint32_t item) {
  const std::uint32_t slot = item & (slots - 1);
  std::uint32_t& point = points_[item];
  observer.begin_item(item, slot, point == 0);
  for (unsigned d = 0; d < 3; ++d) {
    observer.local_id[d] = local_ids_[item][d];
    observer.global_id[d] = origin_[d] + local_ids_[item][d];
  }
  layout_.code.step(layout_.args.data(), &observer, frames_.data() + slot * layout_.tables.frame_bytes,
                    &point);
  waits_[item] = point != finished && layout_.tables.points[point].kind == Point::Kind::barrier;
}

bool GroupRunner::run_item(std::uint32_t item) {
  for (unsigned turn = 0; turn < patience && is_ready(item); ++turn) step(item);
  return is_ready(item);
}

bool GroupRunner::run_warp(std::uint32_t first, std::uint32_t count) {
  const std::span points(points_.data() + first, count);
  Lanes aside = 0;
  for (unsigned polls = 0; !observer.is_abandoned;) {
    std::uint32_t lowest = finished;
    Lanes active = 0;
    for (unsigned lane = 0; lane < count; ++lane) {
      if (waits_[first + lane] || (aside >> lane & 1) != 0 || points[lane] > lowest) continue;
      if (points[lane] < lowest) active = 0;
      lowest = points[lane];
      active |= Lanes{1} << lane;
    }
    if (lowest == finished) break;
    if (layout_.tables.points[lowest].kind == Point::Kind::poll) ++polls;
    if (polls > patience) {
      aside |= active;
      polls = 0;
      continue;
    }
    for (Lanes left = active; left != 0; left &= left - 1) step(first + std::countr_zero(left));
    observer.gpu->end_block(lowest, active, points, {parted_at_.data() + first, count});
  }
  return aside != 0;
}

/// Work-items that are not at the same barrier are reported, and then go on together as most GPUs let them.
bool GroupRunner::release_barrier(std::uint64_t group) {
  const auto waiting = std::ranges::find(waits_, 1);
  if (waiting == waits_.end()) return false;
  const auto event_of = [&](std::ptrdiff_t item) {
    const std::uint32_t point = points_[item];
    return Event{point == finished ? end_site : layout_.tables.points[point].site,
                 {group, static_cast<std::uint32_t>(item)}};
  };
  const std::uint32_t point = points_[waiting - waits_.begin()];
  const auto elsewhere = std::ranges::find_if(points_, [&](std::uint32_t other) { return other != point; });
  if (elsewhere != points_.end() && layout_.request.use == Use::check) {
    observer.findings.add({FindingKind::divergent_barrier, event_of(waiting - waits_.begin()),
                           event_of(elsewhere - points_.begin())});
  }
  observer.pass_barrier(layout_.tables.points[point]);
  std::ranges::fill(waits_, 0);
  return true;
}

bool GroupRunner::run(std::uint64_t group) {
  observer.begin_group(group);
  const Extent& size = observer.local_size;
  const auto count = static_cast<std::uint32_t>(size[0] * size[1] * size[2]);
  if (std::exchange(listed_size_, size) != size) {
    local_ids_.resize(count);
    for (std::uint32_t item = 0; item < count; ++item) local_ids_[item] = coordinates_of(item, size);
  }
  origin_ = layout_.global_id({group, 0});
  points_.assign(count, 0);
  waits_.assign(count, 0);
  parted_at_.assign(observer.gpu ? count : 0, 0);
  const std::uint32_t together = observer.gpu ? layout_.request.gpu.warp : 1;
  for (;;) {
    bool is_busy = false;
    for (std::uint32_t item = 0; item < count; item += together) {
      is_busy |= observer.gpu ? run_warp(item, std::min(together, count - item)) : run_item(item);
      if (observer.is_abandoned) return false;
    }
    if (!is_busy && !release_barrier(group)) return true;
  }
}

}  // namespace kl::cpu::watch
