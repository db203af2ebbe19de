#include "core/formats/gpu_catalogue.h"

#include "core/formats/watch_fields.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {

const std::vector<Gpu>& known_gpus() {
  static const std::vector<Gpu> gpus = [] {
    std::vector<Gpu> listed;
    read_json(parse_json(read_file(resources_folder() / "gpus.json")).at("gpus"), listed);
    return listed;
  }();
  return gpus;
}

const Gpu* gpu_of(const Device& device) {
  if (device.type != DeviceType::gpu) return nullptr;
  const auto major = device.properties.find("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV");
  const auto minor = device.properties.find("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV");
  if (major != device.properties.end() && minor != device.properties.end())
    return find_named(known_gpus(), "sm_" + major->second + minor->second);
  // AMD's runtime calls a device "gfx942:sramecc+:xnack-", and Mesa has the name in brackets.
  const auto found = std::ranges::find_if(
      known_gpus(), [&](const Gpu& gpu) { return contains_word(device.name, gpu.name); });
  return found == known_gpus().end() ? nullptr : &*found;
}

const Gpu& choose_gpu(const std::string& name, const std::vector<Device>& devices) {
  for (const Device& device : name.empty() ? devices : std::vector<Device>{}) {
    if (const Gpu* installed = gpu_of(device)) return *installed;
  }
  if (const Gpu* named = find_named(known_gpus(), name.empty() ? "sm_90" : name)) return *named;
  throw Error("there is no GPU '" + valid_utf8(name) + "'; expected one of " +
              join(names_of(known_gpus()), ", "));
}

}  // namespace kl
