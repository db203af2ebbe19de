#pragma once

#include <exception>

#include "cpu-backend/api/opencl.h"

namespace kl::cpu {

/// Ends an API call with an error code. The reason is a literal, which `KERNEL_LAB_CPU_DEBUG` prints.
struct ApiError : std::exception {
  ApiError(cl_int code, const char* reason) : code(code), reason(reason) {}
  const char* what() const noexcept override { return reason; }

  cl_int code;
  const char* reason;
};

[[noreturn]] void fail(cl_int code, const char* reason);

inline void require(bool condition, cl_int code, const char* reason) {
  if (!condition) fail(code, reason);
}

/// The error code for the exception that is being handled.
cl_int current_error() noexcept;

}  // namespace kl::cpu
