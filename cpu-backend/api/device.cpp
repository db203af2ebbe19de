#include "cpu-backend/api/device.h"

#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/environment.h"
#include "cpu-backend/api/platform.h"
#include "cpu-backend/runtime/clock.h"
#include "cpu-backend/runtime/host_memory.h"

namespace kl::cpu {
namespace {

void get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                    cl_uint* count) {
  Platform::check(platform);
  require(devices ? capacity > 0 : count != nullptr, CL_INVALID_VALUE, "there is no room for a result");
  // Many programs read the count without looking at the error.
  if (count) *count = 0;
  const Device& device = Device::of_type(type);
  if (devices) *devices = device.id();
  if (count) *count = 1;
}

struct PartitionPlan {
  std::vector<unsigned> sizes;
  Device::Partition properties;
};

PartitionPlan plan_partition(const Device& device, const cl_device_partition_property* properties) {
  require(properties, CL_INVALID_VALUE, "the partition's properties are null");
  require(device.can_be_partitioned(), CL_INVALID_VALUE, "a device of one compute unit has no partitions");
  cl_device_partition_property units = device.team.size();
  PartitionPlan plan;
  const cl_device_partition_property* next = properties + 1;
  if (properties[0] == CL_DEVICE_PARTITION_EQUALLY) {
    require(*next > 0, CL_INVALID_VALUE, "a sub-device needs a compute unit");
    require(*next <= units, CL_INVALID_DEVICE_PARTITION_COUNT, "the device has too few compute units");
    require(*next < units, CL_DEVICE_PARTITION_FAILED, "a part as large as the device does not divide it");
    plan.sizes.assign(units / *next, *next);
  } else {
    require(properties[0] == CL_DEVICE_PARTITION_BY_COUNTS, CL_INVALID_VALUE,
            "the device is partitioned only equally or by counts");
    for (; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; units -= *next++) {
      require(*next > 0 && *next <= units, CL_INVALID_DEVICE_PARTITION_COUNT,
              "a count is negative, or the counts exceed the compute units");
      plan.sizes.push_back(*next);
    }
    require(!plan.sizes.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  }
  plan.properties.assign(properties, next + 1);
  plan.properties.push_back(0);
  return plan;
}

void create_sub_devices(cl_device_id id, const cl_device_partition_property* properties, cl_uint capacity,
                        cl_device_id* devices, cl_uint* count) {
  Device& parent = Device::from(id);
  const PartitionPlan plan = plan_partition(parent, properties);
  if (devices) {
    require(capacity >= plan.sizes.size(), CL_INVALID_VALUE, "there is no room for every sub-device");
    for (const unsigned size : plan.sizes) {
      *devices++ = makeIntrusiveRefCnt<Device>(&parent, size, plan.properties)->publish();
    }
  }
  if (count) *count = plan.sizes.size();
}

void retain_device(cl_device_id id) {
  if (Device::from(id).parent) Device::retain(id);
}

void release_device(cl_device_id id) {
  if (Device::from(id).parent) Device::release(id);
}

void get_host_timer(cl_device_id id, cl_ulong* host) {
  Device::from(id);
  require(host, CL_INVALID_VALUE, "host_timestamp is null");
  *host = now_ns();
}

void get_device_and_host_timer(cl_device_id id, cl_ulong* device, cl_ulong* host) {
  get_host_timer(id, host);
  require(device, CL_INVALID_VALUE, "device_timestamp is null");
  *device = *host;
}

}  // namespace

Device::Device(Device* parent, unsigned threads, Partition partition)
    : parent(parent), partition(std::move(partition)), team(threads) {}

Device& Device::root() {
  static Device& device =
      from(makeIntrusiveRefCnt<Device>(nullptr, wanted_threads(Arena::available_threads()), Partition{0})
               ->publish());
  return device;
}

Device& Device::of_type(cl_device_type type) {
  constexpr cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU;
  constexpr cl_device_type known =
      ours | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~known) == 0), CL_INVALID_DEVICE_TYPE,
          "the device type is unknown");
  require((type & ours) != 0, CL_DEVICE_NOT_FOUND, "the only device is a CPU");
  return root();
}

bool Device::is_part_of(const Device& other) const {
  return this == &other || (parent && parent->is_part_of(other));
}

std::vector<cl_device_id> ids_of(const Devices& devices) {
  std::vector<cl_device_id> ids;
  ids.reserve(devices.size());
  for (const auto& device : devices) ids.push_back(device->id());
  return ids;
}

std::uint64_t global_memory_bytes() {
  // The application, which often keeps a copy of each buffer, lives in the same memory.
  static const std::uint64_t bytes = usable_memory_bytes() / 4 * 3;
  return bytes;
}

std::uint64_t max_allocation_bytes() {
  return global_memory_bytes() / 2 / HostMemory::alignment * HostMemory::alignment;
}

void add_device_entries(cl_icd_dispatch& table) {
  table.clGetDeviceIDs = entry<get_device_ids>;
  table.clCreateSubDevices = entry<create_sub_devices>;
  table.clRetainDevice = table.clRetainDeviceEXT = entry<retain_device>;
  table.clReleaseDevice = table.clReleaseDeviceEXT = entry<release_device>;
  table.clGetHostTimer = entry<get_host_timer>;
  table.clGetDeviceAndHostTimer = entry<get_device_and_host_timer>;
}

}  // namespace kl::cpu
