#pragma once

#include <filesystem>

#include "core/model/device.h"
#include "core/model/settings.h"
#include "core/support/process.h"

/// The variables that put a program under the layer.
namespace kl {

/// A device to run a program on.
struct DeviceChoice {
  std::string library;
  std::uint32_t index = 0;  ///< Among the driver's devices.
  std::map<std::string, std::string> environment;
};

/// Throws Error for an unknown device, or one of another machine.
DeviceChoice choose_device(const Inventory& inventory, const Settings& settings, const std::string& id);

std::filesystem::path layer_path();

/// Also makes the folders that the variables name.
Environment layer_environment(const std::filesystem::path& journal,
                              const std::optional<DeviceChoice>& device);

}  // namespace kl
