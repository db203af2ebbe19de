#include "core/run/inspect/cost_model.h"

#include <cmath>
#include <numeric>

namespace kl {
namespace {

// Cycles, as NVIDIA's recent GPUs take them. They are round figures, and serve for every GPU.
/// Between a compute unit and the second-level cache.
constexpr double second_cache_bytes_per_cycle = 32;
/// The sectors that a store is worth for each cache line that it needlessly touches. From an H100's strided
/// stores.
constexpr double scattered_store_sectors = 3;
/// What the first-level cache or local memory delivers.
constexpr double first_cache_bytes_per_cycle = 128;
constexpr double constant_turn_cycles = 2;
constexpr double image_request_cycles = 8;
/// Between two atomics on one sector, in the second-level cache.
constexpr double same_sector_atomic_cycles = 4;
/// Of a compute unit's share of that cache, for each sector or colliding lane of an atomic.
constexpr double atomic_cycles = 2;
constexpr double miss_latency_cycles = 500;
constexpr double misses_in_flight_per_warp = 2;
/// Before a warp can use an instruction's result.
constexpr double instruction_latency_cycles = 4;
constexpr double barrier_instructions = 4;
/// That a compute unit needs to start a work-group.
constexpr double group_start_cycles = 40;

std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

std::uint64_t volume(const std::vector<std::uint64_t>& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies());
}

/// What a buffer's accesses fetch, but no more than its different sectors.
double memory_bytes(const Demand& demand, const Gpu& gpu) {
  double total = 0;
  for (const Reach& reach : demand.reaches) {
    double read = 0;
    double written = 0;
    for (const AccessCounts& access : demand.counts.accesses) {
      if (access.memory != reach.argument) continue;
      (access.operation == Operation::read ? read : written) +=
          access.missed * static_cast<double>(gpu.sector_bytes);
    }
    total += std::min(read, reach.bytes_read) + std::min(written, reach.bytes_written) +
             image_bytes(demand, reach);
  }
  return total;
}

}  // namespace

std::uint64_t group_size(const KernelCounts& counts) {
  return volume(counts.local);
}

double image_bytes(const Demand& demand, const Reach& reach) {
  double bytes = 0;
  for (const AccessCounts& access : demand.counts.accesses) {
    if (access.space == Space::image && access.memory == reach.argument) bytes += access.bytes;
  }
  return std::min(bytes, static_cast<double>(reach.bytes * demand.counts.launches));
}

void find_occupancy(KernelProfile& kernel, const Gpu& gpu) {
  const std::uint64_t warps = round_up(volume(kernel.local), gpu.warp) / gpu.warp;
  std::uint64_t groups = gpu.warps / warps;
  using Limiter = KernelProfile::Limiter;
  kernel.limiter = Limiter::warps;
  const auto limit = [&](std::uint64_t most, Limiter limiter) {
    if (most >= groups) return;
    groups = most;
    kernel.limiter = limiter;
  };
  limit(gpu.groups, Limiter::work_groups);
  if (kernel.local_bytes > 0) limit(gpu.local_bytes / kernel.local_bytes, Limiter::local_memory);
  if (kernel.registers.value_or(0) > 0)
    limit(gpu.registers / (round_up(*kernel.registers, gpu.register_step) * gpu.warp) / warps,
          Limiter::registers);
  kernel.occupancy = static_cast<double>(groups * warps) / static_cast<double>(gpu.warps);
}

LimitTimes limit_times(const Demand& demand, const Gpu& gpu) {
  const KernelCounts& counts = demand.counts;
  const auto warp = static_cast<double>(gpu.warp);
  const auto launches = static_cast<double>(std::max<std::uint64_t>(counts.launches, 1));
  const double units = demand.fills_gpu ? gpu.units : std::clamp(counts.groups / launches, 1.0, gpu.units);
  const double resident =
      std::max(1.0, demand.fills_gpu ? demand.resident_warps
                                     : std::min(demand.resident_warps, counts.warps / launches / units));

  double instructions = 0;
  double slots = 0;
  for (const WorkCounts& work : counts.work) {
    instructions += work.instructions;
    slots += work.instructions + barrier_instructions * work.barriers +
             work.double_instructions * (gpu.lanes / gpu.double_lanes - 1);
  }
  // A spilt word is stored and loaded.
  double accesses = 2 * counts.warps * demand.spill_bytes * warp / first_cache_bytes_per_cycle;
  double sectors = 0;
  double misses = 0;
  double atomics = 0;
  for (const AccessCounts& access : counts.accesses) {
    const double delivery = std::max(access.requests, access.bytes / first_cache_bytes_per_cycle);
    if (access.space == Space::local) accesses += access.transactions;
    if (access.space == Space::constant)
      accesses += constant_turn_cycles * (access.transactions - access.fewest);
    if (access.space == Space::image) accesses += image_request_cycles * access.requests;
    // Each lane has its own index, and so its own cache line, as often as not.
    if (access.space == Space::private_memory) accesses += 2 * delivery;
    if (access.space != Space::global) continue;
    accesses += std::max(access.requests, access.lines);
    sectors += access.missed;
    if (access.operation == Operation::write) {
      const double fewest_lines =
          access.fewest * static_cast<double>(gpu.sector_bytes) / static_cast<double>(gpu.line_bytes);
      // A row that starts off a line's edge takes one more.
      sectors += scattered_store_sectors * std::max(access.lines - fewest_lines - access.requests, 0.0);
    }
    if (access.operation == Operation::read) misses += std::min(access.requests, access.missed);
    if (access.operation == Operation::atomic) atomics += access.transactions + access.collisions;
  }
  const double ns_per_cycle = 1e9 / gpu.hertz;
  const double shared = ns_per_cycle / units;
  return {memory_bytes(demand, gpu) / gpu.bytes_per_second * 1e9,
          sectors * static_cast<double>(gpu.sector_bytes) / second_cache_bytes_per_cycle * shared,
          accesses * shared,
          slots * warp / gpu.lanes * shared,
          std::max(atomics * atomic_cycles * shared,
                   counts.busiest_atomic * same_sector_atomic_cycles * ns_per_cycle),
          std::max((misses * miss_latency_cycles / misses_in_flight_per_warp +
                    instructions * instruction_latency_cycles) /
                       resident,
                   counts.groups * group_start_cycles) *
              shared};
}

double combined(const LimitTimes& times) {
  return std::sqrt(std::inner_product(times.begin(), times.end(), times.begin(), 0.0));
}

}  // namespace kl
