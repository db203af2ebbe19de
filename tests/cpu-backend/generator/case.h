#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tests/cpu-backend/direct/driver.h"

namespace kl::test {

using Buffers = std::vector<std::vector<std::uint32_t>>;

struct BufferShape {
  std::string name;
  std::size_t words = 0;
  bool holds_floats = false;  ///< it starts as zeros, where others start as noise
};

struct LaunchArgument {
  enum Kind { buffer, local_memory, scalar };
  Kind kind;
  std::uint32_t value;  ///< the buffer's index, a size in bytes, or the scalar's bits
};

struct Launch {
  Range range;
  std::vector<LaunchArgument> arguments;
};

/// A generated kernel, named `test`, with a sequence of launches on one set of buffers. Nothing in it is
/// undefined or inexact or depends on the order of work-items, so every correct driver leaves the same bytes.
struct Case {
  std::uint64_t seed = 0;
  std::string source;    ///< its first lines describe the launches
  std::string language;  ///< the build option that names it
  std::vector<BufferShape> buffers;
  std::vector<Launch> launches;
  unsigned parts = 0;  ///< how many launches, statements and expressions could be omitted
};

/// Parts are numbered outermost first. Omitting some leaves the others as they were, and the case valid.
Case generate(std::uint64_t seed, const std::set<unsigned>& omitted = {});

/// What the buffers hold before the first launch.
Buffers initial_buffers(const Case& test);

}  // namespace kl::test
