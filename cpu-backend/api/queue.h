#pragma once

#include <vector>

#include "cpu-backend/api/context.h"
#include "cpu-backend/runtime/stream.h"

namespace kl::cpu {

class Queue final : public Stream, public Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
public:
  static constexpr cl_command_queue_properties supported_properties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context& context, Device& device, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties)
      : context(&context), device(&device), flags(flags), properties(std::move(properties)) {}

  bool in_order() const { return (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }

  const Ref<Context> context;
  const Ref<Device> device;
  const cl_command_queue_properties flags;
  const std::vector<cl_queue_properties> properties;
};

}  // namespace kl::cpu
