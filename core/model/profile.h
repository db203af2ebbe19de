#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/values.h"
#include "core/model/watch.h"

/// Why a launch costs what it does. docs/profiling.md gives each figure's meaning.
namespace kl {

/// One entry of resources/gpus.json.
struct Gpu {
  std::string name;  ///< Its compiler's name for it: "sm_90", "gfx942".
  std::string title;
  std::uint64_t warp = 32;
  std::uint64_t sector_bytes = 32;
  std::uint64_t line_bytes = 128;
  std::uint64_t banks = 32;
  double units = 1;
  double hertz = 1e9;
  double bytes_per_second = 1e11;
  // Of each compute unit.
  double lanes = 64;  ///< That start a single-precision operation in a cycle.
  double double_lanes = 2;
  std::uint64_t warps = 32;
  std::uint64_t groups = 16;
  std::uint64_t registers = 65536;
  std::uint64_t register_step = 8;  ///< A work-item's registers are rounded up to a multiple of this.
  std::uint64_t local_bytes = 65536;
};

struct Counts {
  std::uint64_t global_load_requests = 0;
  std::uint64_t global_load_sectors = 0;
  std::uint64_t global_load_fewest_sectors = 0;
  std::uint64_t global_store_requests = 0;
  std::uint64_t global_store_sectors = 0;
  std::uint64_t global_store_fewest_sectors = 0;
  std::uint64_t local_load_requests = 0;
  std::uint64_t local_load_wavefronts = 0;
  std::uint64_t local_store_requests = 0;
  std::uint64_t local_store_wavefronts = 0;
  std::uint64_t bank_conflicts = 0;
  std::uint64_t constant_requests = 0;
  std::uint64_t constant_turns = 0;
  std::uint64_t private_requests = 0;
  std::uint64_t image_requests = 0;
  std::uint64_t global_atomic_requests = 0;
  std::uint64_t local_atomic_requests = 0;
  std::uint64_t atomic_collisions = 0;
  std::uint64_t instructions = 0;
  std::uint64_t idle_lanes = 0;
  std::uint64_t divergent_branches = 0;
  std::uint64_t barriers = 0;
  std::uint64_t flops = 0;
  std::uint64_t double_flops = 0;
  std::uint64_t global_bytes = 0;
  std::uint64_t local_bytes = 0;

  Counts& operator+=(const Counts& other);
};

struct CountName {
  const char* key;
  std::uint64_t Counts::* member;
};
const std::vector<CountName>& count_names();

struct LineProfile {
  Location location;
  Counts counts;
  double share = 0;      ///< Of the modelled time.
  double cpu_share = 0;  ///< Of the built-in driver's samples.
  std::vector<std::string> remarks;
};

enum class AdviceKind {
  uncoalesced,
  bank_conflict,
  divergence,
  atomic_contention,
  constant_divergence,
  repeated_reads,
  private_memory,
  integer_division,
  double_precision,
  group_size,
  occupancy,
  too_few_groups,
  spills
};
std::string_view to_string(AdviceKind kind);  ///< As in JSON: "bank-conflict".

struct Advice {
  Location location;
  AdviceKind kind = AdviceKind::uncoalesced;
  std::string text;  ///< What is wrong, then the remedy.
  double gain = 0;   ///< The share of the modelled time that following it would save.
};

/// What can bound a kernel on a GPU.
enum class Limit { memory, second_cache, accesses, instructions, atomics, latency };
std::string_view to_string(Limit limit);  ///< As in JSON: "second-cache".
inline constexpr std::size_t limit_count = 6;

/// The nanoseconds that each would take if nothing else did.
using LimitTimes = std::array<double, limit_count>;

struct KernelProfile {
  /// What keeps a compute unit from holding more work-groups.
  enum class Limiter { warps, work_groups, local_memory, registers };

  std::string name;
  std::uint64_t launches = 0;
  std::vector<std::uint64_t> local;
  std::uint64_t local_bytes = 0;
  std::optional<std::uint64_t> registers;  ///< Of a work-item.
  std::optional<std::uint64_t> scalar_registers;
  std::optional<std::uint64_t> spill_bytes;
  std::string figures_from;  ///< "LLVM", "ptxas" or "the driver"; else why they are unknown.
  double occupancy = 0;      ///< An upper bound where the registers are unknown.
  Limiter limiter = Limiter::warps;
  std::string assembly;
};

std::string_view to_string(KernelProfile::Limiter limiter);

/// A timed cell of the profiled launch, under its device's measured roofs.
enum class Roof { unknown, memory, arithmetic };
std::string_view to_string(Roof roof);  ///< Empty for `unknown`.

struct MeasuredCell {
  std::string device;
  std::string flag_set;
  bool is_gpu = false;
  double time_ns = 0;
  Roof bound = Roof::unknown;  ///< Known only with peaks.
  double roof_share = 0;       ///< How much of that roof it reaches.
};

/// One variant with one set of values.
struct Profile {
  std::string experiment;
  std::string variant;
  Values problem;
  Values tuning;
  std::string flags;  ///< Those that change the source's meaning.
  std::string gpu;
  std::uint64_t warp = 32;
  Status status = Status::cancelled;
  std::string message;
  Coverage coverage;
  std::vector<Finding> findings;

  Counts totals;
  std::vector<LineProfile> lines;
  std::vector<KernelProfile> kernels;
  std::vector<Advice> advice;        ///< The costliest first.
  std::uint64_t distinct_bytes = 0;  ///< What must cross to and from global memory, however good the caches.
  LimitTimes limits_ns{};
  double modelled_ns = 0;
  std::uint64_t cpu_samples = 0;
  std::vector<MeasuredCell> measured;

  Limit bound() const;
};

/// What Run learnt of a cell from a watched run.
struct Inspection {
  std::string message;  ///< Why it could not be watched; empty if it was.
  Coverage coverage;
  std::vector<Finding> findings;
  std::optional<Profile> profile;
};

}  // namespace kl
