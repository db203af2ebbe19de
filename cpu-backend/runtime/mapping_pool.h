#pragma once

#include <cstddef>

namespace kl::cpu {

/// Whole huge pages from the system. Released ones are kept for the next request of their size, since array
/// libraries make a buffer for every result, and faulting pages in takes many times longer than clearing
/// them.
struct Mapping {
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  std::byte* start = nullptr;
  std::size_t bytes = 0;
  bool is_used = false;  ///< it holds what its last owner left, rather than zeros
};

/// At least `bytes`. Throws `std::bad_alloc`.
Mapping take_mapping(std::size_t bytes);

void release_mapping(Mapping mapping) noexcept;

/// Gives the kept mappings back to the system.
void empty_mapping_pool() noexcept;

}  // namespace kl::cpu
