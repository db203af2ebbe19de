#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "cpu-backend/runtime/thread_team.h"

namespace kl::cpu {

/// The size of a box of memory: bytes in a row, rows in a slice, and slices.
using BoxSize = std::array<std::size_t, 3>;

/// Where a box lies. A plain range of bytes is a box of one row.
struct Box {
  std::byte* start = nullptr;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
};

/// Copies on as many of the team's threads as the size repays. The boxes are the same, or share no byte.
void copy_box(ThreadTeam& team, const Box& to, const Box& from, const BoxSize& size);

/// Copies byte by byte from the first to the last, as the specification describes a copy. The boxes may
/// overlap.
void copy_box_in_order(const Box& to, const Box& from, const BoxSize& size);

/// Repeats `pattern` along each row, whose length is a multiple of the pattern's.
void fill_box(ThreadTeam& team, const Box& to, const BoxSize& size, std::span<const std::byte> pattern);

/// Whether two boxes of one size share a byte.
bool boxes_overlap(const Box& a, const Box& b, const BoxSize& size);

}  // namespace kl::cpu
