#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "tests/cpu-backend/direct/driver.h"

namespace kl::test {

/// A generated kernel with its launch. It has no race and no undefined or inexact operation, so every
/// correct driver leaves the same bytes.
struct Case {
  std::uint64_t seed = 0;
  std::string source;  ///< its first line describes the launch; the kernel is `test_SEED`
  Range range;
  std::size_t work_items = 1;
  std::int32_t n = 0;  ///< the kernel's scalar arguments
  std::uint32_t a = 0;
  std::int32_t b = 0;
  bool aliased = false;     ///< two parameters get the same buffer
  bool relaunched = false;  ///< it runs again with other scalars, and so with less specialised code
  unsigned parts = 0;       ///< how many statements and expressions could be omitted
};

/// Parts are numbered outermost first. Omitting some leaves the others as they were, and the kernel valid.
Case generate(std::uint64_t seed, const std::set<unsigned>& omitted = {});

/// Runs the case on seeded data, and hashes all that it can write. The program's source is that of the case,
/// or of several joined.
std::uint64_t run_case(const Driver& driver, const Program& program, const Case& test);

}  // namespace kl::test
