#include "core/capture/layer/queues.h"

#include <cstring>

namespace kl::layer {
namespace {

using Queues = StatesByHandle<cl_command_queue, Queue>;
using Properties = std::vector<cl_queue_properties>;

cl_command_queue adopt_queue(cl_command_queue handle, cl_device_id device, bool hides_profiling,
                             Properties properties) {
  if (handle == nullptr) return nullptr;
  Queue& queue = Queues::of(handle);
  queue.device = device;
  queue.hides_profiling = hides_profiling;
  queue.properties = std::move(properties);
  for (std::atomic<Meter*>& meter : queue.transfers) meter = nullptr;
  return handle;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* code) {
  return adopt_queue(next.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, code),
                     device, (flags & CL_QUEUE_PROFILING_ENABLE) == 0, {});
}

cl_command_queue create_with_properties(cl_context context, cl_device_id device,
                                        const cl_queue_properties* list, cl_int* code) {
  Properties given;
  Properties changed;
  cl_queue_properties flags = 0;
  for (const cl_queue_properties* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
    given.insert(given.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      flags = pair[1];
    } else {
      changed.insert(changed.end(), pair, pair + 2);
    }
  }
  if (list != nullptr) given.push_back(0);
  changed.insert(changed.end(), {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0});
  const bool changes = (flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0;
  return adopt_queue(
      next.clCreateCommandQueueWithProperties(context, device, changes ? changed.data() : list, code), device,
      changes, std::move(given));
}

cl_int queue_info(cl_command_queue handle, cl_command_queue_info name, size_t size, void* value,
                  size_t* needed) {
  const Queue& queue = Queues::of(handle);
  if (queue.hides_profiling && name == CL_QUEUE_PROPERTIES_ARRAY) {
    std::size_t ignored = 0;
    if (const cl_int code = next.clGetCommandQueueInfo(handle, name, 0, nullptr, &ignored);
        code != CL_SUCCESS)
      return code;
    const std::size_t bytes = queue.properties.size() * sizeof(cl_queue_properties);
    if (value != nullptr && size < bytes) return CL_INVALID_VALUE;
    if (value != nullptr && bytes > 0) std::memcpy(value, queue.properties.data(), bytes);
    if (needed != nullptr) *needed = bytes;
    return CL_SUCCESS;
  }
  const cl_int code = next.clGetCommandQueueInfo(handle, name, size, value, needed);
  if (code == CL_SUCCESS && queue.hides_profiling && name == CL_QUEUE_PROPERTIES && value != nullptr)
    *static_cast<cl_command_queue_properties*>(value) &=
        ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  return code;
}

}  // namespace

Queue& queue_state(cl_command_queue handle) {
  Queue& queue = Queues::of(handle);
  // An extension's function may have made it.
  if (queue.device == nullptr) [[unlikely]]
    queue.device = info<cl_device_id>(next.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  return queue;
}

std::string name_of(cl_device_id device) {
  return text_info(next.clGetDeviceInfo, device, CL_DEVICE_NAME);
}

void intercept_queues(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_with_properties;
  table.clGetCommandQueueInfo = queue_info;
}

}  // namespace kl::layer
