#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/api/object.h"

namespace kl::cpu {

inline constexpr const char* vendor_name = "Kernel Lab";
inline constexpr const char* profile_name = "FULL_PROFILE";
inline constexpr const char* version_text = "OpenCL 3.1 Kernel Lab " KL_VERSION;
inline constexpr cl_version api_version = CL_MAKE_VERSION(3, 1, 0);

class Platform final : public RefCounted, public Object<Platform, cl_platform_id, CL_INVALID_PLATFORM> {
public:
  static cl_platform_id only();

  /// Accepts null too, for which the specification lets a driver choose a platform.
  static void check(cl_platform_id id);
};

/// The platform's extensions, which are its device's too.
std::vector<std::string_view> extension_names();
std::vector<cl_name_version> extension_versions();
std::string extension_text();

cl_name_version name_version(std::string_view name, cl_version version);
std::vector<cl_name_version> name_versions(std::span<const std::string_view> names, cl_version version);

}  // namespace kl::cpu
