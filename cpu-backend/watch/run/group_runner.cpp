#include "cpu-backend/watch/run/group_runner.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace kl::cpu::watch {
namespace {

/// The turns that a loop which may be waiting gets before the others go first. Retrying an atomic takes a
/// warp as many turns as it has lanes, and should not lose it its place.
constexpr unsigned patience = 4 * max_warp;

/// How many work-items run in step.
std::uint32_t in_step(const Layout& layout) {
  if (layout.request.use == Use::profile) return layout.request.gpu.warp;
  return layout.tables.has_exchanges ? layout.sub_group_size : 1;
}

/// A power of two.
std::uint32_t slots_for(const Layout& layout) {
  if (layout.tables.has_barriers || layout.tables.polls) return std::bit_ceil(layout.group_size);
  return in_step(layout);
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
  observer.sub_group_size = layout_.sub_group_size;
  observer.sub_group_id = item >> std::countr_zero(layout_.sub_group_size);
  observer.sub_group_local_id = item & (layout_.sub_group_size - 1);
  Contribution& contribution = contributions_[item];
  observer.exchanged = contribution.value;
  layout_.code.step(layout_.args.data(), &observer, frames_.data() + slot * layout_.tables.frame_bytes,
                    &point);
  contribution = {observer.exchanged, observer.exchange_operand};
  waits_[item] = point != finished && layout_.tables.points[point].kind == Point::Kind::barrier;
}

bool GroupRunner::run_item(std::uint32_t item) {
  for (unsigned turn = 0; turn < patience && is_ready(item); ++turn) step(item);
  return is_ready(item);
}

void GroupRunner::exchange(const Exchange& operation, std::uint32_t first, Lanes active) {
  const std::uint32_t size = layout_.sub_group_size;
  for (std::uint32_t start = 0; start < in_step(layout_); start += size)
    if (const Lanes own = active >> start & llvm::maskTrailingOnes<Lanes>(size))
      carry_out(operation, {contributions_.data() + first + start, size}, own);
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
    if (layout_.tables.points[lowest].kind == Point::Kind::exchange)
      exchange(layout_.tables.points[lowest].exchange, first, active);
    for (Lanes left = active; left != 0; left &= left - 1) step(first + std::countr_zero(left));
    if (observer.gpu) observer.gpu->end_block(lowest, active, points, {parted_at_.data() + first, count});
  }
  return aside != 0;
}

/// Work-items that are not at the same barrier are reported, and then go on together as most GPUs let them.
bool GroupRunner::release_barrier(std::uint64_t group) {
  const auto waiting = std::ranges::find(waits_, 1);
  if (waiting == waits_.end()) {
    if (observer.meetings) observer.meetings->compare(true);
    return false;
  }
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
    // That is the fault, however else their calls differ.
    if (observer.meetings) observer.meetings->begin_group(group, points_.size());
  }
  if (observer.meetings) observer.meetings->compare(false);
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
  if (observer.meetings) observer.meetings->begin_group(group, count);
  points_.assign(count, 0);
  waits_.assign(count, 0);
  parted_at_.assign(observer.gpu ? count : 0, 0);
  contributions_.resize(llvm::alignTo(count, max_warp));
  const std::uint32_t together = in_step(layout_);
  for (;;) {
    bool is_busy = false;
    for (std::uint32_t item = 0; item < count; item += together) {
      is_busy |=
          observer.gpu || together > 1 ? run_warp(item, std::min(together, count - item)) : run_item(item);
      if (observer.is_abandoned) return false;
    }
    if (!is_busy && !release_barrier(group)) return true;
  }
}

}  // namespace kl::cpu::watch
