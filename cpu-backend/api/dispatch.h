#pragma once

#include <type_traits>

#include "cpu-backend/api/error.h"

namespace kl::cpu {

/// The table through which the ICD loader calls the driver.
const cl_icd_dispatch& dispatch_table();

// Each of these fills in the entry points of its own file.
void add_platform_entries(cl_icd_dispatch& table);
void add_device_entries(cl_icd_dispatch& table);
void add_device_query_entries(cl_icd_dispatch& table);
void add_context_entries(cl_icd_dispatch& table);
void add_queue_entries(cl_icd_dispatch& table);
void add_event_entries(cl_icd_dispatch& table);
void add_ordering_entries(cl_icd_dispatch& table);
void add_memory_entries(cl_icd_dispatch& table);
void add_buffer_entries(cl_icd_dispatch& table);
void add_buffer_command_entries(cl_icd_dispatch& table);
void add_image_entries(cl_icd_dispatch& table);
void add_image_command_entries(cl_icd_dispatch& table);
void add_mapping_entries(cl_icd_dispatch& table);
void add_svm_entries(cl_icd_dispatch& table);
void add_sampler_entries(cl_icd_dispatch& table);
void add_program_entries(cl_icd_dispatch& table);
void add_build_entries(cl_icd_dispatch& table);
void add_kernel_entries(cl_icd_dispatch& table);
void add_kernel_query_entries(cl_icd_dispatch& table);
void add_launch_entries(cl_icd_dispatch& table);
void add_absent_entries(cl_icd_dispatch& table);

/// `clGetKernelSuggestedLocalWorkSize`, which is also its extension's function.
void* suggested_local_size_entry();

/// The result of a call that can return an object together with an error.
template <class T>
struct Outcome {
  T object;
  cl_int code = CL_SUCCESS;
};

template <auto function>
struct Boundary;

template <class... Args, void (*function)(Args...)>
struct Boundary<function> {
  static cl_int call(Args... args) noexcept {
    try {
      function(args...);
      return CL_SUCCESS;
    } catch (...) {
      return current_error();
    }
  }
};

template <class T, class... Args, T (*function)(Args...)>
  requires(!std::is_void_v<T>)
struct Boundary<function> {
  static auto call(Args... args, cl_int* code) noexcept {
    decltype(Outcome{function(args...)}) outcome{};
    try {
      outcome = {function(args...)};
    } catch (...) {
      outcome.code = current_error();
    }
    if (code) *code = outcome.code;
    return outcome.object;
  }
};

/// `function` as the C API has it, with exceptions turned into error codes. If it returns nothing, the entry
/// point returns the code; otherwise the entry point takes a last argument for it, `errcode_ret`.
template <auto function>
inline constexpr auto entry = &Boundary<function>::call;

}  // namespace kl::cpu
