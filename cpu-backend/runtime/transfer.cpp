#include "cpu-backend/runtime/transfer.h"

#include <algorithm>
#include <cstring>

namespace kl::cpu {
namespace {

/// Rows are cut into tasks of about this length.
constexpr std::size_t piece_bytes = std::size_t{64} << 10;

/// About what one thread moves within its cache. A job that turns out slower is then shared out.
constexpr double bytes_per_ns = 50;

/// A fill doubles its pattern up to this length, which stays in the first-level cache, and then repeats it.
constexpr std::size_t fill_block_bytes = 8192;

std::byte* row_start(const Box& box, const BoxSize& size, std::size_t row) {
  return box.start + row / size[1] * box.slice_pitch + row % size[1] * box.row_pitch;
}

/// Calls `move(row, offset, bytes)` on spans that cover the box, each starting at a multiple of `unit`.
template <class Move>
void for_each_span(ThreadTeam& team, const BoxSize& size, std::size_t unit, const Move& move) {
  if (size[0] == 0) return;
  const std::size_t piece = piece_bytes / unit * unit;
  const std::size_t pieces = (size[0] + piece - 1) / piece;
  const auto body = [&](std::uint64_t first, std::uint64_t last) {
    while (first < last) {
      const std::size_t row = first / pieces;
      const std::size_t end = std::min(last, (row + 1) * pieces);
      const std::size_t offset = (first - row * pieces) * piece;
      move(row, offset, std::min((end - row * pieces) * piece, size[0]) - offset);
      first = end;
    }
  };
  team.run({.task_count = pieces * size[1] * size[2],
            .task_ns = static_cast<double>(std::min(piece, size[0])) / bytes_per_ns},
           std::ref(body));
}

void fill_span(std::byte* to, std::size_t bytes, std::span<const std::byte> pattern) {
  std::memcpy(to, pattern.data(), pattern.size());
  for (std::size_t filled = pattern.size(), block = filled; filled < bytes;) {
    const std::size_t step = std::min(block, bytes - filled);
    std::memcpy(to + filled, to, step);
    filled += step;
    if (filled <= fill_block_bytes) block = filled;
  }
}

}  // namespace

void copy_box(ThreadTeam& team, const Box& to, const Box& from, const BoxSize& size) {
  for_each_span(team, size, 1, [&](std::size_t row, std::size_t offset, std::size_t bytes) {
    std::memmove(row_start(to, size, row) + offset, row_start(from, size, row) + offset, bytes);
  });
}

void copy_box_in_order(const Box& to, const Box& from, const BoxSize& size) {
  for (std::size_t row = 0; row < size[1] * size[2]; ++row) {
    std::byte* target = row_start(to, size, row);
    const std::byte* source = row_start(from, size, row);
    for (std::size_t i = 0; i < size[0]; ++i) target[i] = source[i];
  }
}

void fill_box(ThreadTeam& team, const Box& to, const BoxSize& size, std::span<const std::byte> pattern) {
  const bool one_byte = std::ranges::all_of(pattern, [&](std::byte byte) { return byte == pattern[0]; });
  for_each_span(team, size, pattern.size(), [&](std::size_t row, std::size_t offset, std::size_t bytes) {
    std::byte* start = row_start(to, size, row) + offset;
    if (one_byte) {
      std::memset(start, static_cast<int>(pattern[0]), bytes);
    } else {
      fill_span(start, bytes, pattern);
    }
  });
}

bool boxes_overlap(const Box& a, const Box& b, const BoxSize& size) {
  // The rows of each box lie in ascending order, so one merge of the two finds any pair that meets.
  const std::size_t rows = size[1] * size[2];
  for (std::size_t i = 0, j = 0; i < rows && j < rows;) {
    if (row_start(a, size, i) + size[0] <= row_start(b, size, j)) {
      ++i;
    } else if (row_start(b, size, j) + size[0] <= row_start(a, size, i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace kl::cpu
