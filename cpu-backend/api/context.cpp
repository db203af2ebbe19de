#include "cpu-backend/api/context.h"

#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/platform.h"

namespace kl::cpu {
namespace {

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* ids,
                          Context::Notify notify, void* user_data) {
  Devices devices;
  for (cl_device_id id : required_list(count, ids)) {
    Device* device = &Device::from(id);
    if (std::ranges::count(devices, device, &Ref<Device>::get) == 0) devices.emplace_back(device);
  }
  return makeIntrusiveRefCnt<Context>(properties, std::move(devices), notify, user_data)->publish();
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    Context::Notify notify, void* user_data) {
  const auto context = makeIntrusiveRefCnt<Context>(properties, Devices{&Device::root()}, notify, user_data);
  Device::of_type(type);
  return context->publish();
}

void get_context_info(cl_context id, cl_context_info name, size_t capacity, void* value, size_t* size) {
  const Context& context = Context::from(id);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return answer.value<cl_uint>(context.reference_count());
    case CL_CONTEXT_NUM_DEVICES:
      return answer.value<cl_uint>(context.devices.size());
    case CL_CONTEXT_DEVICES:
      return answer.list(ids_of(context.devices));
    case CL_CONTEXT_PROPERTIES:
      return answer.list(context.properties.words());
    default:
      unknown_query();
  }
}

void set_destructor_callback(cl_context id, void (*callback)(cl_context, void*), void* user_data) {
  Context::from(id).destructor_callbacks.add(callback, id, user_data);
}

}  // namespace

Context::Context(const cl_context_properties* list, Devices devices, Notify notify, void* user_data)
    : properties(list, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}, CL_INVALID_PROPERTY),
      devices(std::move(devices)),
      notify_(notify),
      user_data_(user_data) {
  const auto platform = reinterpret_cast<cl_context_properties>(Platform::only());
  require(properties.get(CL_CONTEXT_PLATFORM, platform) == platform, CL_INVALID_PLATFORM,
          "CL_CONTEXT_PLATFORM names another platform");
  const cl_context_properties sync = properties.get(CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE);
  require(sync == CL_FALSE || sync == CL_TRUE, CL_INVALID_PROPERTY,
          "CL_CONTEXT_INTEROP_USER_SYNC is no cl_bool");
  require(notify || !user_data, CL_INVALID_VALUE, "user_data is given without a callback");
}

Device& Context::member(cl_device_id id) const {
  Device& device = Device::from(id);
  require(std::ranges::any_of(devices, [&](const auto& own) { return device.is_part_of(*own); }),
          CL_INVALID_DEVICE, "the device is not in the context");
  return device;
}

void Context::report(const std::string& message) const {
  if (notify_) notify_(message.c_str(), nullptr, 0, user_data_);
}

void add_context_entries(cl_icd_dispatch& table) {
  table.clCreateContext = entry<create_context>;
  table.clCreateContextFromType = entry<create_context_from_type>;
  table.clRetainContext = entry<Context::retain>;
  table.clReleaseContext = entry<Context::release>;
  table.clGetContextInfo = entry<get_context_info>;
  table.clSetContextDestructorCallback = entry<set_destructor_callback>;
}

}  // namespace kl::cpu
