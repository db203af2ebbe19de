#pragma once

#include <llvm/Support/MathExtras.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace kl::cpu {

using Extent = std::array<std::uint64_t, 3>;

/// Saturates.
inline std::uint64_t volume(const Extent& size) {
  return llvm::SaturatingMultiply(llvm::SaturatingMultiply(size[0], size[1]), size[2]);
}

/// A validated index space. Unused dimensions have size 1 and offset 0. Where `local` does not divide
/// `global`, the last group is smaller.
struct NdRange {
  std::uint64_t dimensions = 1;
  Extent global{1, 1, 1};
  Extent local{1, 1, 1};
  Extent offset{0, 0, 0};

  bool operator==(const NdRange&) const = default;
  std::uint64_t work_items() const { return volume(global); }
  /// The dimensions in which the last group is smaller.
  std::array<bool, 3> remainders() const {
    return {global[0] % local[0] != 0, global[1] % local[1] != 0, global[2] % local[2] != 0};
  }
};

/// The host memory behind a buffer or image argument.
struct MemoryRange {
  const std::byte* begin = nullptr;
  std::size_t size = 0;
};

struct LaunchRequest {
  NdRange range;
  std::span<const std::byte> args;      ///< the argument block, laid out as `KernelInfo` says
  std::span<const MemoryRange> memory;  ///< one per argument; empty ranges for those that are no memory
};

/// The most buffers for which a version keeps tallies; see `tally_atomics`.
inline constexpr std::size_t max_tallies = 4;

enum class TallyOperation : std::uint8_t {
  add,
  float_add,
  bit_and,
  bit_or,
  bit_xor,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max
};

struct TallyKind {
  TallyOperation operation = TallyOperation::add;
  std::uint8_t element_bytes = 4;  ///< or 8

  bool operator==(const TallyKind&) const = default;
};

/// Where a thread's tally lies in its scratch memory. A margin follows it, for the updates that lie outside.
struct TallyPlace {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;  ///< those of the buffer, or 0 if this launch updates the buffer itself
  std::byte* buffer = nullptr;
  TallyKind kind;
};

/// What generated code reads about its launch. A tile is the box of work-items that one task runs: a
/// work-group, or any box when the kernel cannot observe its groups.
struct LaunchGeometry {
  NdRange range;
  Extent tile{1, 1, 1};
  Extent tiles{1, 1, 1};
  std::array<TallyPlace, max_tallies> tallies{};
  const MemoryRange* memory = nullptr;  ///< as in `LaunchRequest`; only under `CodeOptions::check`
};

struct PreparedLaunch;

/// Runs a launch's tasks with other code than its own, or beside it. Any number of threads may call it at
/// once.
class TaskDealer {
public:
  virtual ~TaskDealer() = default;
  virtual void run(const PreparedLaunch& launch, const std::byte* args, std::byte* scratch,
                   std::uint64_t first, std::uint64_t last) = 0;
};

/// A launch ready to run: `task_count` independent tasks, in any order and on any threads. Neighbouring
/// tasks touch neighbouring memory, so runs of them are best kept on one thread.
struct PreparedLaunch {
  using Entry = void (*)(const std::byte* args, const LaunchGeometry*, std::byte* scratch,
                         std::uint64_t first, std::uint64_t last);
  static constexpr std::size_t scratch_alignment = 128;

  Entry entry = nullptr;
  std::shared_ptr<const void> code;  ///< keeps `entry` mapped
  LaunchGeometry geometry;
  std::uint64_t task_count = 0;
  std::size_t scratch_bytes = 0;  ///< per thread, uninitialised: local memory and private arrays

  /// If not null, the nanoseconds that the launch takes are to be added to this, which `code` keeps alive.
  std::atomic<std::uint64_t>* clock = nullptr;
  TaskDealer* dealer = nullptr;  ///< `code` keeps this alive too
  std::uint64_t number = 0;      ///< among the kernel's launches
  /// Whether a thread must clear its tallies before its first task, and keep them until the last has run.
  bool has_tallies = false;

  /// Runs tasks [first, last), at least one. The caller has set MXCSR as `CodeOptions::flush_denormals` asks.
  void run(const std::byte* args, std::byte* scratch, std::uint64_t first, std::uint64_t last) const {
    if (dealer)
      dealer->run(*this, args, scratch, first, last);
    else
      entry(args, &geometry, scratch, first, last);
  }
};

}  // namespace kl::cpu
