#pragma once

#include <atomic>
#include <cstdint>

#include "cpu-backend/api/opencl.h"

namespace kl::cpu {

/// What a `cl_mem`, a `cl_event` and the others point to. Handles lie apart from their objects, in a table
/// that is never freed, so any pointer can be checked and a stale one is an error instead of a crash.
struct Handle {
  /// A handle for `object`, with no references. `kind` is the error code for an invalid object of its type.
  static Handle* open(cl_int kind, void* object);

  /// The open handle of that kind at `pointer`, or null.
  static Handle* find(const void* pointer, cl_int kind);

  void close();

  const cl_icd_dispatch* dispatch = nullptr;  ///< first, where the ICD loader reads it
  void* object = nullptr;
  Handle* next_free = nullptr;
  std::atomic<cl_int> kind{0};               ///< 0 while closed
  std::atomic<std::uint32_t> references{0};  ///< the application's
  std::atomic<std::uint32_t> generation{0};  ///< tells the successive objects of one handle apart
};

}  // namespace kl::cpu
