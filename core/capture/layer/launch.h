#pragma once

#include <span>
#include <vector>

#include "core/capture/layer/driver.h"

namespace kl::layer {

/// An argument as the program set it.
struct Argument {
  enum class Kind { missing, bytes, size_only, shared_pointer };
  Kind kind = Kind::missing;
  std::vector<std::uint8_t> bytes;
  std::size_t size = 0;
  const void* pointer = nullptr;
};

struct Arguments {
  std::vector<Argument> list;
  std::vector<const void*> shared_pointers;  ///< Those that it may follow, from clSetKernelExecInfo.
};

/// One call of clEnqueueNDRangeKernel.
struct Launch {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
  cl_uint wait_count;
  const cl_event* waits;

  cl_int enqueue(cl_event* event) const {
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, waits,
                                       event);
  }

  std::uint64_t work_items() const {
    std::uint64_t items = 1;
    for (cl_uint d = 0; d < dimensions; ++d) items *= global[d];
    return items;
  }

  /// One of the three arrays; empty for null.
  std::vector<std::uint64_t> extents(const size_t* values) const {
    return {values, values + (values != nullptr ? dimensions : 0)};
  }
};

}  // namespace kl::layer
