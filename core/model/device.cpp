#include "core/model/device.h"

#include <array>

#include "core/support/names.h"

namespace kl {

std::string_view to_string(DeviceType type) {
  static constexpr std::array names{"cpu", "gpu", "accelerator", "native"};
  return names.at(static_cast<std::size_t>(type));
}

bool Device::has_extension(std::string_view extension) const {
  return has(extensions, extension);
}

const Device* Inventory::find(std::string_view id) const {
  for (const auto* list : {&devices, &compilers}) {
    for (const Device& device : *list) {
      if (device.id == id) return &device;
    }
  }
  return nullptr;
}

}  // namespace kl
