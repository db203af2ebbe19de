#include "core/devices/device_ids.h"

#include <algorithm>
#include <set>

#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {
namespace {

std::string slug(std::string_view text) {
  std::string result;
  for (const char c : lower_case(text)) {
    if (is_word_character(c) || (!result.empty() && result.back() != '-'))
      result += is_word_character(c) ? c : '-';
  }
  if (result.ends_with('-')) result.pop_back();
  return result;
}

std::string family_of(const protocol::DriverReport& driver) {
  if (driver.builtin) return builtin_device;
  if (!slug(driver.name).empty()) return slug(driver.name);
  const Device& device = driver.devices.front();
  const std::string platform = slug(device.platform);
  if (platform == "portable-computing-language") return "pocl";
  if (platform.starts_with("intel"))
    return contains(platform, "fpga") ? "intel-fpga" : device.type == DeviceType::gpu ? "intel-gpu" : "intel";
  for (const char* vendor : {"nvidia", "amd"}) {
    if (platform.starts_with(vendor)) return vendor;
  }
  constexpr std::size_t longest = 24;
  return platform.empty() || platform == builtin_device ? "opencl" : slug(platform.substr(0, longest));
}

/// The last part of the driver's path that says more than its family does.
std::string distinction(const protocol::DriverReport& driver, const std::string& family) {
  std::filesystem::path path = driver.source;
  if (path.extension() == ".icd") {
    path.replace_extension();
  } else {
    path = path.parent_path();
  }
  for (; path.has_filename(); path = path.parent_path()) {
    std::string part = slug(path.filename().string());
    if (part.empty() || part == family ||
        has(std::array{"vendors", "opencl", "etc", "lib", "lib64", "x86_64-linux-gnu", "usr", "build"}, part))
      continue;
    return part.starts_with(family) ? part : join({family, part}, "-");
  }
  return family;
}

}  // namespace

void assign_ids(protocol::Survey& survey, const std::string& suffix) {
  std::set<std::string> taken;
  const auto claim = [&](const std::string& wanted) {
    std::string id = wanted;
    for (int n = 2; !taken.insert(id).second; ++n) id = wanted + "-" + std::to_string(n);
    return id;
  };
  for (protocol::DriverReport& driver : survey.drivers) {
    if (driver.devices.empty()) continue;
    const std::string family = family_of(driver);
    const auto relatives = std::ranges::count_if(survey.drivers, [&](const protocol::DriverReport& other) {
      return !other.devices.empty() && family_of(other) == family;
    });
    const bool plain = relatives == 1 || driver.builtin || (driver.installed && !taken.contains(family));
    const std::string base = claim(plain ? family : distinction(driver, family));
    for (std::size_t i = 0; i < driver.devices.size(); ++i)
      driver.devices[i].id = join({base, i > 0 ? "." + std::to_string(i + 1) : "", suffix}, "");
  }
  for (Device& compiler : survey.compilers) compiler.id = claim(compiler.id) + suffix;
}

}  // namespace kl
