#pragma once

#include <array>
#include <cstdint>

#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/compiler/tiling.h"

namespace kl::cpu {

/// The one symbol that a kernel's object exports: a `PreparedLaunch::Entry`.
inline constexpr const char* entry_name = "run_tiles";

/// Scratch memory has this much slack at both ends, so that a whole vector can be read or rewritten round
/// any valid address in it.
inline constexpr std::uint64_t scratch_margin = 1024;
/// Follows each local argument outside bundles, so that arrays and planes whose sizes are powers of two do
/// not compete for the same sets of the cache.
inline constexpr std::uint64_t local_padding = 512;

/// A buffer that the kernel only accumulates into, of which each thread may keep a copy.
struct TalliedArgument {
  std::uint32_t index = 0;
  std::uint32_t updates = 0;  ///< that a work-item is taken to make
  TallyKind kind;

  bool operator==(const TalliedArgument&) const = default;
};

/// What it takes to launch a version of a kernel.
struct LaunchLayout {
  TileRule tiling;
  bool needs_local_size = true;  ///< whether it holds only for the local size that it was compiled for
  /// The scratch memory that is laid out at compile time. Each `local` argument follows it, aligned, for
  /// each group of a bundle.
  std::uint64_t fixed_scratch = 0;
  /// What the most demanding variable needs. The entry rounds the start of scratch memory up to this.
  std::uint64_t alignment = PreparedLaunch::scratch_alignment;
  std::array<TalliedArgument, max_tallies> tallied{};
  std::uint32_t tally_count = 0;

  bool operator==(const LaunchLayout&) const = default;
};

}  // namespace kl::cpu
