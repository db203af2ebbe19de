#pragma once

#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/model/profile.h"

namespace kl {

/// A count in which a slower launch exceeds a faster one.
struct CountDifference {
  std::string_view what;  ///< "global store sectors".
  std::uint64_t slower = 0;
  std::uint64_t faster = 0;
  Location location;  ///< The slower one's line with the most.
};

/// The few differences that matter most, first the greatest. For a GPU they are weighed by the modelled time
/// that each accounts for; for a CPU, which has no banks or warps, only work and traffic count.
std::vector<CountDifference> find_differences(const Profile& slower, const Profile& faster, bool on_gpu);

/// Whether the cell makes the launch that was profiled, on whatever device.
bool is_profile_of(const Profile& profile, const Cell& cell);

/// Gives each profile the timed cells of its launch, under their devices' peaks.
void add_measurements(std::vector<Profile>& profiles, const Analysis& analysis);

}  // namespace kl
