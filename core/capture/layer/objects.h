#pragma once

#include <cstdint>
#include <vector>

#include "core/capture/layer/driver.h"

/// Which memory objects, samplers and shared allocations exist. clSetKernelArg gives only bytes, and this
/// tells a handle from a number.
namespace kl::layer {

enum class ObjectKind { none, memory, sampler };
ObjectKind kind_of(const void* handle);

struct Allocation {
  std::uintptr_t start;
  std::uint64_t bytes;
  bool has_atomics;  ///< Through which a running kernel may wait for the program.
};

/// Of shared virtual memory, in the order of their addresses.
std::vector<Allocation> shared_allocations(cl_context context);

void intercept_objects(cl_icd_dispatch& table);

}  // namespace kl::layer
