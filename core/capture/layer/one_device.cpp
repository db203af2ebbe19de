#include "core/capture/layer/one_device.h"

#include "core/capture/layer/recorder.h"

namespace kl::layer {
namespace {

struct Chosen {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;

  Chosen() {
    cl_uint count = 0;
    next.clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    next.clGetPlatformIDs(count, platforms.data(), nullptr);
    std::size_t index = *instructions.device;
    for (cl_platform_id each : platforms) {
      if (next.clGetDeviceIDs(each, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
      std::vector<cl_device_id> devices(count);
      next.clGetDeviceIDs(each, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
      if (index < count) {
        platform = each;
        device = devices[index];
        return;
      }
      index -= count;
    }
  }

  bool serves(cl_device_type type) const {
    constexpr cl_device_type usual = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;
    return device != nullptr &&
           (type & (usual | info<cl_device_type>(next.clGetDeviceInfo, device, CL_DEVICE_TYPE))) != 0;
  }
};

cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                    cl_uint* count) {
  if (devices != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
  const Chosen& chosen = per_process<Chosen>();
  const bool is_found = (platform == nullptr || platform == chosen.platform) && chosen.serves(type);
  if (count != nullptr) *count = is_found ? 1 : 0;
  if (devices != nullptr && is_found) devices[0] = chosen.device;
  return is_found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_context context_from_type(const cl_context_properties* properties, cl_device_type type,
                             void (*notify)(const char*, const void*, size_t, void*), void* data,
                             cl_int* code) {
  const Chosen& chosen = per_process<Chosen>();
  if (chosen.serves(type)) return next.clCreateContext(properties, 1, &chosen.device, notify, data, code);
  if (code != nullptr) *code = CL_DEVICE_NOT_FOUND;
  return nullptr;
}

}  // namespace

void intercept_devices(cl_icd_dispatch& table) {
  table.clGetDeviceIDs = list_devices;
  table.clCreateContextFromType = context_from_type;
}

}  // namespace kl::layer
