#pragma once

#include <string>
#include <vector>

#include "core/model/device.h"
#include "core/model/profile.h"

namespace kl {

/// The GPUs of resources/gpus.json.
const std::vector<Gpu>& known_gpus();

/// The entry that describes a device, or null.
const Gpu* gpu_of(const Device& device);

/// The named GPU; for no name, the first of the devices that is known, or else sm_90. Throws Error.
const Gpu& choose_gpu(const std::string& name, const std::vector<Device>& devices);

}  // namespace kl
