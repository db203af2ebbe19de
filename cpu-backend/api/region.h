#pragma once

#include <cstddef>

#include "cpu-backend/api/error.h"
#include "cpu-backend/runtime/transfer.h"

namespace kl::cpu {

/// `a * b + c`, or the largest size if that overflows, which then fails whatever bound it is checked against.
inline std::size_t saturating_mad(std::size_t a, std::size_t b, std::size_t c = 0) {
  std::size_t result = 0;
  return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result) ? SIZE_MAX
                                                                                             : result;
}

/// The application's memory. Boxes do not tell sources from destinations, so constness is left behind.
inline std::byte* host_bytes(const void* pointer) {
  require(pointer, CL_INVALID_VALUE, "the host pointer is null");
  return static_cast<std::byte*>(const_cast<void*>(pointer));
}

inline BoxSize checked_region(const std::size_t* region) {
  require(region && region[0] > 0 && region[1] > 0 && region[2] > 0, CL_INVALID_VALUE,
          "the region is null or empty");
  return {region[0], region[1], region[2]};
}

}  // namespace kl::cpu
