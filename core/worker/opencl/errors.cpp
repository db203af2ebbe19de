#include "core/worker/opencl/errors.h"

#include <map>

namespace kl::worker {
namespace {

std::string likely_cause(cl_int code) {
  switch (code) {
    case CL_INVALID_WORK_GROUP_SIZE:
      return "; the local size must divide the global size, fit the device and match any "
             "reqd_work_group_size";
    case CL_INVALID_ARG_SIZE:
      return "; the argument's type differs from the kernel's";
    case CL_OUT_OF_RESOURCES:
      return "; either the launch needs too much of the device, or the kernel touched memory outside its "
             "buffers";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      return "; use smaller buffers";
    default:
      return "";
  }
}

}  // namespace

std::string error_name(cl_int code) {
#define KL_NAMED(name) \
  {                    \
    name, #name        \
  }
  static const std::map<cl_int, const char*> names{KL_NAMED(CL_DEVICE_NOT_FOUND),
                                                   KL_NAMED(CL_DEVICE_NOT_AVAILABLE),
                                                   KL_NAMED(CL_COMPILER_NOT_AVAILABLE),
                                                   KL_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                                   KL_NAMED(CL_OUT_OF_RESOURCES),
                                                   KL_NAMED(CL_OUT_OF_HOST_MEMORY),
                                                   KL_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
                                                   KL_NAMED(CL_MEM_COPY_OVERLAP),
                                                   KL_NAMED(CL_IMAGE_FORMAT_MISMATCH),
                                                   KL_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                                   KL_NAMED(CL_BUILD_PROGRAM_FAILURE),
                                                   KL_NAMED(CL_MAP_FAILURE),
                                                   KL_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                                   KL_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                                   KL_NAMED(CL_COMPILE_PROGRAM_FAILURE),
                                                   KL_NAMED(CL_LINKER_NOT_AVAILABLE),
                                                   KL_NAMED(CL_LINK_PROGRAM_FAILURE),
                                                   KL_NAMED(CL_DEVICE_PARTITION_FAILED),
                                                   KL_NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
                                                   KL_NAMED(CL_INVALID_VALUE),
                                                   KL_NAMED(CL_INVALID_DEVICE_TYPE),
                                                   KL_NAMED(CL_INVALID_PLATFORM),
                                                   KL_NAMED(CL_INVALID_DEVICE),
                                                   KL_NAMED(CL_INVALID_CONTEXT),
                                                   KL_NAMED(CL_INVALID_QUEUE_PROPERTIES),
                                                   KL_NAMED(CL_INVALID_COMMAND_QUEUE),
                                                   KL_NAMED(CL_INVALID_HOST_PTR),
                                                   KL_NAMED(CL_INVALID_MEM_OBJECT),
                                                   KL_NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
                                                   KL_NAMED(CL_INVALID_IMAGE_SIZE),
                                                   KL_NAMED(CL_INVALID_SAMPLER),
                                                   KL_NAMED(CL_INVALID_BINARY),
                                                   KL_NAMED(CL_INVALID_BUILD_OPTIONS),
                                                   KL_NAMED(CL_INVALID_PROGRAM),
                                                   KL_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                                                   KL_NAMED(CL_INVALID_KERNEL_NAME),
                                                   KL_NAMED(CL_INVALID_KERNEL_DEFINITION),
                                                   KL_NAMED(CL_INVALID_KERNEL),
                                                   KL_NAMED(CL_INVALID_ARG_INDEX),
                                                   KL_NAMED(CL_INVALID_ARG_VALUE),
                                                   KL_NAMED(CL_INVALID_ARG_SIZE),
                                                   KL_NAMED(CL_INVALID_KERNEL_ARGS),
                                                   KL_NAMED(CL_INVALID_WORK_DIMENSION),
                                                   KL_NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                                   KL_NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                                   KL_NAMED(CL_INVALID_GLOBAL_OFFSET),
                                                   KL_NAMED(CL_INVALID_EVENT_WAIT_LIST),
                                                   KL_NAMED(CL_INVALID_EVENT),
                                                   KL_NAMED(CL_INVALID_OPERATION),
                                                   KL_NAMED(CL_INVALID_GL_OBJECT),
                                                   KL_NAMED(CL_INVALID_BUFFER_SIZE),
                                                   KL_NAMED(CL_INVALID_MIP_LEVEL),
                                                   KL_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
                                                   KL_NAMED(CL_INVALID_PROPERTY),
                                                   KL_NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
                                                   KL_NAMED(CL_INVALID_COMPILER_OPTIONS),
                                                   KL_NAMED(CL_INVALID_LINKER_OPTIONS),
                                                   KL_NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
                                                   KL_NAMED(CL_INVALID_PIPE_SIZE),
                                                   KL_NAMED(CL_INVALID_DEVICE_QUEUE),
                                                   KL_NAMED(CL_INVALID_SPEC_ID),
                                                   KL_NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
                                                   KL_NAMED(CL_PLATFORM_NOT_FOUND_KHR)};
#undef KL_NAMED
  const auto found = names.find(code);
  return found != names.end() ? found->second : "OpenCL error " + std::to_string(code);
}

protocol::Failure failure_of(const cl::Error& error, const std::string& context) {
  const std::string name = error_name(error.err());
  return {.message = std::string(error.what()) + " returned " + name +
                     (context.empty() ? "" : " for " + context) + likely_cause(error.err()),
          .cl_error = name};
}

}  // namespace kl::worker
