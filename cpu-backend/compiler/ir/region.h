#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace kl::cpu {

/// The work-items that one pass through a region's code runs: `width` neighbours along the tile's first
/// axis, in each of `rows` neighbouring rows.
struct Lanes {
  unsigned width = 1;
  unsigned rows = 1;

  unsigned count() const { return width * rows; }
};

/// A value that several work-items share is written to one place and read from another, since the first
/// work-items leave a region before the last have entered it. This copy comes between two regions.
struct SharedCopy {
  bool in_frame = true;  ///< or in scratch memory
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t bytes = 0;
};

/// The positions `p` with `step * p + offset < limit`.
struct LaneBound {
  std::int64_t step = 1;
  std::int64_t offset = 0;
  llvm::Value* limit = nullptr;  ///< at most 64 bits; can be computed before the region runs
  bool is_signed = true;
};

/// The code from one stop (a barrier, a yield or the kernel's start) to the next ones.
struct Region {
  llvm::Function* function = nullptr;  ///< runs one work-item; has the parameters of `Param`
  /// Whether all work-items arrive together. A region that may be entered by only some of them tests for
  /// itself who is waiting, and is announced by a flag of its own.
  bool entered_by_all = true;
  std::uint64_t flag_offset = 0;  ///< of that flag, an i32 in the frame
  std::vector<SharedCopy> copies;
  std::vector<unsigned> successors;
  Lanes lanes;
  unsigned strands = 1;           ///< if there are several, the function runs the whole tile
  std::vector<LaneBound> bounds;  ///< work-items beyond all of these need not be visited
};

/// The frame is laid out in units of this many bytes.
inline constexpr std::uint64_t frame_word = 8;

/// Where the frame holds the index (an i32) of the next region that all work-items enter; 0 for none.
inline constexpr std::uint64_t next_region_offset = 0;

}  // namespace kl::cpu
