#pragma once

#include "core/model/profile.h"

/// From a kernel's counts to an estimate of its time on a GPU. It ranks causes; it predicts no time.
namespace kl {

/// All that the estimate depends on. Advice is priced by changing a copy.
struct Demand {
  KernelCounts counts;
  std::vector<Reach> reaches;  ///< The kernel's own.
  double resident_warps = 1;   ///< On one compute unit.
  double spill_bytes = 0;      ///< Of a work-item.
  bool fills_gpu = true;       ///< Whether to pretend that there are work-groups for every unit.
};

std::uint64_t group_size(const KernelCounts& counts);

/// Sets `occupancy` and `limiter` from the kernel's other figures.
void find_occupancy(KernelProfile& kernel, const Gpu& gpu);

/// What crosses to and from an image, however good the caches; 0 for a buffer.
double image_bytes(const Demand& demand, const Reach& reach);

LimitTimes limit_times(const Demand& demand, const Gpu& gpu);

/// The limits overlap, but never wholly: this is the root of the sum of their squares.
double combined(const LimitTimes& times);

}  // namespace kl
