#pragma once

#include <vector>

#include "cpu-backend/api/object.h"
#include "cpu-backend/runtime/thread_team.h"

namespace kl::cpu {

/// The host's processors, or a number of them. A sub-device limits threads; it does not pin them.
class Device final : public RefCounted, public Object<Device, cl_device_id, CL_INVALID_DEVICE> {
public:
  using Partition = std::vector<cl_device_partition_property>;

  Device(Device* parent, unsigned threads, Partition partition);

  static Device& root();

  /// The root device if `type` includes it. Fails with the code for an invalid type, or for no device.
  static Device& of_type(cl_device_type type);

  /// Whether this is `other`, or was partitioned from it.
  bool is_part_of(const Device& other) const;

  bool can_be_partitioned() const { return team.size() > 1; }

  const Ref<Device> parent;
  const Partition partition;
  ThreadTeam team;
};

using Devices = std::vector<Ref<Device>>;

std::vector<cl_device_id> ids_of(const Devices& devices);

/// The work-items of four vectors of `float`, which is what the compiler likes to have in flight.
std::size_t preferred_group_multiple();

std::uint64_t global_memory_bytes();
std::uint64_t max_allocation_bytes();

}  // namespace kl::cpu
