#pragma once

#include <random>

#include "tests/cpu-backend/generator/case.h"

namespace kl::test {

inline constexpr std::size_t largest_group = 256;
inline constexpr unsigned most_launches = 4;

/// What a kernel may assume about all its launches.
struct LaunchRules {
  bool has_local_size;  ///< none leaves the choice to the driver
  bool keeps_sizes;     ///< all have one global and one local size
};

/// The parameters that the launches fill.
extern const char* const kernel_parameters;

std::size_t product(const std::vector<std::size_t>& sizes);

/// Each launch differs from the one before in a few respects, so that a driver that specialises on launches
/// must give up its facts one by one.
std::vector<Launch> random_launches(std::mt19937_64& random, LaunchRules rules);

/// Buffers that are large enough for every launch.
std::vector<BufferShape> buffers_for(const std::vector<Launch>& launches);

std::string describe(const Launch& launch);

}  // namespace kl::test
