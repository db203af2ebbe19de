#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cpu-backend/compiler/launch.h"
#include "cpu-backend/compiler/program_ir.h"

namespace kl::cpu {

/// The facts about a launch that a version may rely on. They form a lattice: `generalise` only ever gives
/// facts up, which bounds the number of versions however the launches vary.
struct Specialisation {
  /// Tiles are never cut finer than this, so a larger common factor of global sizes is worth nothing.
  static constexpr std::uint64_t max_granule = 64;
  /// Below 2^31 by more than a tile, so that the lanes beyond the last work-item do not wrap either.
  static constexpr std::uint64_t narrow_id_limit = (std::uint64_t{1} << 31) - (1 << 16);
  static constexpr std::uint64_t small_memory_limit = 1 << 30;
  static constexpr std::uint64_t memory_alignment = 16;
  static constexpr std::uint64_t huge_bytes = 32 << 20;
  /// More than a core's own caches hold.
  static constexpr std::uint64_t long_bytes = 2 << 20;

  /// Groups up to this size may be joined or bundled; see `TileRule`.
  static constexpr std::uint64_t small_group = 32;

  struct Argument {
    std::optional<std::uint64_t> value;  ///< an integer's or sampler's bits, an image's format, or the bytes
                                         ///< of a small group's local argument
    std::vector<std::optional<std::uint32_t>> members;  ///< a struct's, by `ArgInfo::int_members`
    unsigned overlap_class = 0;  ///< memory arguments of different classes share no byte
    bool is_huge = false;        ///< a buffer of at least `huge_bytes`
    /// Some launch so far had at least `long_bytes` in this buffer. This steers only choices, so no launch
    /// contradicts it.
    bool seems_long = false;
  };

  Extent local{1, 1, 1};
  std::array<std::optional<std::uint64_t>, 3> global;
  Extent granule{1, 1, 1};  ///< a power of two that divides the global size
  bool zero_offset = false;
  bool narrow_ids = false;      ///< every global id is below `narrow_id_limit`
  bool small_memory = false;    ///< every buffer is below 1 GiB, so a valid offset fits 31 bits with room
  bool aligned_memory = false;  ///< every buffer starts at a multiple of 16 bytes
  /// There are at most two work-items for each thread, as in a kernel written for a CPU. This is never given
  /// up: such launches have versions of their own.
  bool few_items = false;
  /// As in `NdRange`. Like the local size, this is never given up.
  std::array<bool, 3> remainders{};
  std::vector<Argument> args;

  /// What holds for every launch with this local size.
  static Specialisation general(const KernelInfo& kernel, const Extent& local);
  /// Everything that is true of this launch.
  static Specialisation exact(const KernelInfo& kernel, const LaunchRequest& request);

  /// Whether the facts hold for `request`, apart from the local size, `remainders` and `few_items`.
  bool admits(const KernelInfo& kernel, const LaunchRequest& request) const;
  /// Keeps only the facts that also hold for `request`, and takes its local size.
  void generalise(const KernelInfo& kernel, const LaunchRequest& request);
  /// Gives up all sizes and argument values.
  void forget_values(const KernelInfo& kernel);

  /// Gives up what takes the arguments to be the only way to global memory.
  void forget_reach();

  /// Takes each group, all of which are whole, to be one work-item; see `TileRule`.
  void join();

  /// Takes the range, whose one dimension is known, to be in rows of `row_length`; see `TileRule`.
  void fold(std::uint64_t row_length);

  /// How many work-items a launch has, if that is known.
  std::optional<std::uint64_t> work_items() const;
  /// Whether no other argument shares a byte with this one.
  bool stands_alone(std::size_t index) const;

  /// The facts in words, for people.
  std::vector<std::string> describe(const KernelInfo& kernel, bool with_local_size) const;
  /// Text that differs whenever the facts do.
  std::string key() const;
};

}  // namespace kl::cpu
