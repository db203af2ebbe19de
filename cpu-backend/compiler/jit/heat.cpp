#include "cpu-backend/compiler/jit/heat.h"

#include <llvm/ADT/Hashing.h>

#include <algorithm>
#include <chrono>

namespace kl::cpu {

std::optional<LaunchLayout> common_layout(const LaunchLayout& a, const LaunchLayout& b) {
  const auto fixed_part = [](LaunchLayout layout) {
    if (!layout.tiling.grouped) layout.tiling.granule = {};
    layout.fixed_scratch = 0;
    return layout;
  };
  if (fixed_part(a) != fixed_part(b)) return std::nullopt;
  LaunchLayout common = a;
  common.fixed_scratch = std::max(a.fixed_scratch, b.fixed_scratch);
  // A free tile's granules are powers of two.
  for (unsigned d = 0; d < 3; ++d)
    common.tiling.granule[d] = std::max(a.tiling.granule[d], b.tiling.granule[d]);
  return common;
}

void Heat::add(PreparedLaunch::Entry entry, std::shared_ptr<const void> code) {
  entrants_.emplace_back(entry, std::move(code));
}

void Heat::run(const PreparedLaunch& launch, const std::byte* args, std::byte* scratch, std::uint64_t first,
               std::uint64_t last) {
  // Enough to even out unequal tasks, and few enough for the clock to cost nothing.
  constexpr std::uint64_t pieces_each = 128;
  const std::uint64_t count = entrants_.size();
  const std::uint64_t piece_tasks = launch.task_count / (count * pieces_each) + 1;
  const Extent& tile = launch.geometry.tile;
  while (first < last) {
    if (const PreparedLaunch::Entry leader = leader_) {
      leader(args, &launch.geometry, scratch, first, last);
      return;
    }
    const std::uint64_t piece = first / piece_tasks;
    const std::uint64_t end = std::min(last, (piece + 1) * piece_tasks);
    // Each gets one of every `count` pieces, in an order that no pattern in the work can follow.
    Entrant& entrant = entrants_[(piece + llvm::hash_combine(piece / count, launch.number) % count) % count];
    const auto start = std::chrono::steady_clock::now();
    entrant.entry(args, &launch.geometry, scratch, first, end);
    entrant.ns += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() + 1;
    entrant.items += (end - first) * tile[0] * tile[1] * tile[2];
    ++entrant.pieces;
    look_for_leader();
    first = end;
  }
}

void Heat::look_for_leader() {
  constexpr std::uint64_t telling_pieces = 24;
  if (std::ranges::any_of(entrants_, [](const Entrant& entrant) { return entrant.pieces < telling_pieces; }))
    return;
  if (const std::vector<double> all = times(); !all.empty())
    leader_ = entrants_[std::ranges::min_element(all) - all.begin()].entry;
}

std::vector<double> Heat::times() const {
  double all_items = 0;
  std::uint64_t all_ns = 0;
  for (const Entrant& entrant : entrants_) {
    if (entrant.items == 0) return {};
    all_items += static_cast<double>(entrant.items);
    all_ns += entrant.ns;
  }
  if (all_ns < length_ns_) return {};
  std::vector<double> times;
  times.reserve(entrants_.size());
  for (const Entrant& entrant : entrants_)
    times.push_back(static_cast<double>(entrant.ns) * all_items / static_cast<double>(entrant.items));
  return times;
}

}  // namespace kl::cpu
