// The entry points of optional features that the device reports as absent. Each returns the error that the
// specification gives for that case. Those of Direct3D have no type on this platform, and no loader calls
// them.

#include <tuple>

#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/kernel.h"
#include "cpu-backend/api/queue.h"

namespace kl::cpu {
namespace {

/// Fails with `code`, after checking the first argument if it is an object.
template <cl_int code, class First>
void refuse(First first) {
  if constexpr (std::is_same_v<First, cl_context>) Context::from(first);
  if constexpr (std::is_same_v<First, cl_command_queue>) Queue::from(first);
  if constexpr (std::is_same_v<First, cl_mem>) Memory::from(first);
  if constexpr (std::is_same_v<First, cl_program>) Program::from(first);
  if constexpr (std::is_same_v<First, cl_kernel>) Kernel::from(first);
  fail(code, "the call belongs to a feature that the device does not have");
}

template <cl_int code, class Result, class First, class... Rest>
void set_absent(Result (*&slot)(First, Rest...)) {
  slot = [](First first, Rest... rest) noexcept -> Result {
    const cl_int result = entry<refuse<code, First>>(first);
    auto last = std::get<sizeof...(Rest) - 1>(std::tuple(rest...));
    if constexpr (std::is_pointer_v<Result> && std::is_same_v<decltype(last), cl_int*>) {
      if (last) *last = result;
    }
    if constexpr (std::is_same_v<Result, cl_int>) {
      return result;
    } else {
      return Result();
    }
  };
}

template <cl_int code, class... Slots>
void all_absent(Slots&... slots) {
  (set_absent<code>(slots), ...);
}

}  // namespace

void add_absent_entries(cl_icd_dispatch& t) {
  all_absent<CL_INVALID_OPERATION>(t.clSetCommandQueueProperty, t.clEnqueueNativeKernel, t.clCreatePipe,
                                   t.clSetProgramReleaseCallback, t.clSetDefaultDeviceCommandQueue,
                                   t.clCreateSubDevicesEXT, t.clGetGLContextInfoKHR,
                                   t.clCreateFromEGLImageKHR, t.clEnqueueAcquireEGLObjectsKHR,
                                   t.clEnqueueReleaseEGLObjectsKHR, t.clCreateEventFromEGLSyncKHR);
  all_absent<CL_INVALID_MEM_OBJECT>(t.clGetPipeInfo);
  // No context is ever made from an OpenGL one.
  all_absent<CL_INVALID_CONTEXT>(t.clCreateFromGLBuffer, t.clCreateFromGLTexture, t.clCreateFromGLTexture2D,
                                 t.clCreateFromGLTexture3D, t.clCreateFromGLRenderbuffer,
                                 t.clEnqueueAcquireGLObjects, t.clEnqueueReleaseGLObjects,
                                 t.clCreateEventFromGLsyncKHR);
  all_absent<CL_INVALID_GL_OBJECT>(t.clGetGLObjectInfo, t.clGetGLTextureInfo);
}

}  // namespace kl::cpu
