#include "cpu-backend/api/queue.h"

#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/dispatch.h"

namespace kl::cpu {
namespace {

cl_command_queue create_queue(cl_context context_id, cl_device_id device_id,
                              cl_command_queue_properties flags) {
  Context& context = Context::from(context_id);
  Device& device = context.member(device_id);
  require((flags & ~Queue::supported_properties) == 0, CL_INVALID_VALUE, "a queue property is unknown");
  return makeIntrusiveRefCnt<Queue>(context, device, flags, std::vector<cl_queue_properties>())->publish();
}

cl_command_queue create_queue_with_properties(cl_context context_id, cl_device_id device_id,
                                              const cl_queue_properties* list) {
  Context& context = Context::from(context_id);
  Device& device = context.member(device_id);
  const PropertyList<cl_queue_properties> properties(list, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE},
                                                     CL_INVALID_VALUE);
  const cl_command_queue_properties flags = properties.get(CL_QUEUE_PROPERTIES, 0);
  if ((flags & CL_QUEUE_ON_DEVICE) != 0) {
    require((flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, CL_INVALID_VALUE,
            "a device queue is out of order");
    fail(CL_INVALID_QUEUE_PROPERTIES, "device queues are not supported");
  }
  require((flags & ~Queue::supported_properties) == 0 && !properties.find(CL_QUEUE_SIZE), CL_INVALID_VALUE,
          "a queue property is unknown, or only for device queues");
  return makeIntrusiveRefCnt<Queue>(context, device, flags, properties.words())->publish();
}

void release_queue(cl_command_queue id) {
  Queue::from(id).flush();
  Queue::release(id);
}

void get_queue_info(cl_command_queue id, cl_command_queue_info name, size_t capacity, void* value,
                    size_t* size) {
  const Queue& queue = Queue::from(id);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_QUEUE_CONTEXT:
      return answer.value<cl_context>(queue.context->id());
    case CL_QUEUE_DEVICE:
      return answer.value<cl_device_id>(queue.device->id());
    case CL_QUEUE_REFERENCE_COUNT:
      return answer.value<cl_uint>(queue.reference_count());
    case CL_QUEUE_PROPERTIES:
      return answer.value<cl_command_queue_properties>(queue.flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
      return answer.list(queue.properties);
    case CL_QUEUE_DEVICE_DEFAULT:
      return answer.value<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE:
      fail(CL_INVALID_COMMAND_QUEUE, "only a device queue has a size");
    default:
      unknown_query();
  }
}

void flush(cl_command_queue id) {
  Queue::from(id).flush();
}

void finish(cl_command_queue id) {
  // A callback may release the queue meanwhile.
  const Ref queue(&Queue::from(id));
  queue->finish();
}

}  // namespace

void add_queue_entries(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<create_queue>;
  table.clCreateCommandQueueWithProperties = entry<create_queue_with_properties>;
  table.clRetainCommandQueue = entry<Queue::retain>;
  table.clReleaseCommandQueue = entry<release_queue>;
  table.clGetCommandQueueInfo = entry<get_queue_info>;
  table.clFlush = entry<flush>;
  table.clFinish = entry<finish>;
}

}  // namespace kl::cpu
