#pragma once

#include <CL/cl_icd.h>

#include <string>
#include <utility>

#include "core/support/error.h"
#include "core/support/text.h"

/// The layer's own calls of OpenCL, which go straight to the driver.
namespace kl::layer {

/// What lies below this layer.
inline cl_icd_dispatch next{};

/// Zero where the driver refuses.
template <class Value, class Query, class Object>
Value info(Query query, Object object, cl_uint name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  query(object, name, sizeof value, &value, nullptr);
  return value;
}

template <class Query, class... Arguments>
std::string text_info(Query query, Arguments... arguments) {
  std::size_t size = 0;
  query(arguments..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(arguments..., size, text.data(), nullptr);
  return valid_utf8(trim(before_nul(text)));
}

inline void check(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw Error(std::string(call) + " failed with error " + std::to_string(code));
}

/// One reference to an OpenCL object.
template <class Handle, auto Release>
class Held {
public:
  Held() = default;
  explicit Held(Handle handle) : handle_(handle) {}
  Held(Held&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Held& operator=(Held&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Held() {
    if (handle_ != nullptr) (next.*Release)(handle_);
  }

  Handle get() const { return handle_; }
  /// For a call to fill in.
  Handle* place() { return &handle_; }

private:
  Handle handle_ = nullptr;
};

using HeldEvent = Held<cl_event, &cl_icd_dispatch::clReleaseEvent>;
using HeldMemory = Held<cl_mem, &cl_icd_dispatch::clReleaseMemObject>;
using HeldKernel = Held<cl_kernel, &cl_icd_dispatch::clReleaseKernel>;
using HeldProgram = Held<cl_program, &cl_icd_dispatch::clReleaseProgram>;

inline HeldEvent hold(cl_event event) {
  next.clRetainEvent(event);
  return HeldEvent(event);
}

inline cl_int status_of(cl_event event) {
  return info<cl_int>(next.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Well or badly.
inline bool has_ended(cl_event event) {
  return status_of(event) <= CL_COMPLETE;
}

}  // namespace kl::layer
