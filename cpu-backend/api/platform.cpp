#include "cpu-backend/api/platform.h"

#include <boost/algorithm/string/join.hpp>

#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/cl_kernel_lab.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/watch.h"
#include "cpu-backend/builtins/features.h"

namespace kl::cpu {
namespace {

void get_platform_ids(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  require(platforms ? capacity > 0 : count != nullptr, CL_INVALID_VALUE, "there is no room for a result");
  if (platforms) *platforms = Platform::only();
  if (count) *count = 1;
}

void get_platform_info(cl_platform_id id, cl_platform_info name, size_t capacity, void* value, size_t* size) {
  Platform::check(id);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_PLATFORM_PROFILE:
      return answer.text(profile_name);
    case CL_PLATFORM_VERSION:
      return answer.text(version_text);
    case CL_PLATFORM_NUMERIC_VERSION:
      return answer.value<cl_version>(api_version);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
      return answer.text(vendor_name);
    case CL_PLATFORM_EXTENSIONS:
      return answer.text(extension_text());
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return answer.list(extension_versions());
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return answer.value<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return answer.text("KL");
    default:
      unknown_query();
  }
}

void* extension_function(const char* name) noexcept {
  if (!name) return nullptr;
  const std::string_view wanted = name;
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(entry<get_platform_ids>);
  if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(entry<get_platform_info>);
  if (wanted == "clGetKernelSuggestedLocalWorkSizeKHR") return suggested_local_size_entry();
  if (wanted == "clCreateProgramWithILKHR")
    return reinterpret_cast<void*>(dispatch_table().clCreateProgramWithIL);
  if (wanted == "clGetKernelSubGroupInfoKHR")
    return reinterpret_cast<void*>(dispatch_table().clGetKernelSubGroupInfoKHR);
  return watch_function(wanted);
}

void* extension_function_for_platform(cl_platform_id id, const char* name) noexcept {
  return Platform::find(id) ? extension_function(name) : nullptr;
}

// The compiler is part of the library, so there is nothing to unload.
void unload_compiler() {}

void unload_platform_compiler(cl_platform_id id) {
  Platform::from(id);
}

}  // namespace

cl_platform_id Platform::only() {
  static const cl_platform_id id = makeIntrusiveRefCnt<Platform>()->publish();
  return id;
}

void Platform::check(cl_platform_id id) {
  if (id) from(id);
}

std::vector<std::string_view> extension_names() {
  std::vector<std::string_view> names(language_extensions.begin(), language_extensions.end());
  names.insert(names.end(),
               {"cl_khr_icd", "cl_khr_device_uuid", "cl_khr_suggested_local_work_size",
                "cl_ext_cxx_for_opencl", "cl_khr_il_program", "cl_khr_spirv_no_integer_wrap_decoration",
                "cl_khr_spirv_linkonce_odr", "cl_khr_expect_assume", "cl_khr_spirv_queries",
                CL_KL_EXPLAIN_EXTENSION_NAME, CL_KL_WATCH_EXTENSION_NAME});
  return names;
}

std::vector<cl_name_version> extension_versions() {
  std::vector<cl_name_version> versions = name_versions(extension_names(), CL_MAKE_VERSION(1, 0, 0));
  for (cl_name_version& extension : versions)
    if (std::string_view(extension.name) == "cl_khr_integer_dot_product")
      extension.version = CL_MAKE_VERSION(2, 0, 0);
  return versions;
}

std::string extension_text() {
  const auto names = extension_names();
  return boost::join(std::vector<std::string>(names.begin(), names.end()), " ");
}

cl_name_version name_version(std::string_view name, cl_version version) {
  cl_name_version item{.version = version};
  name.copy(item.name, sizeof item.name - 1);
  return item;
}

std::vector<cl_name_version> name_versions(std::span<const std::string_view> names, cl_version version) {
  std::vector<cl_name_version> items;
  for (const std::string_view name : names) items.push_back(name_version(name, version));
  return items;
}

void add_platform_entries(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = entry<get_platform_ids>;
  table.clGetPlatformInfo = entry<get_platform_info>;
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = extension_function_for_platform;
  table.clUnloadCompiler = entry<unload_compiler>;
  table.clUnloadPlatformCompiler = entry<unload_platform_compiler>;
}

}  // namespace kl::cpu

// The symbols that ICD loaders look up by name.
extern "C" {

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                                                             cl_uint* num_platforms) {
  return kl::cpu::entry<kl::cpu::get_platform_ids>(num_entries, platforms, num_platforms);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                                        size_t param_value_size, void* param_value,
                                                        size_t* param_value_size_ret) {
  return kl::cpu::entry<kl::cpu::get_platform_info>(platform, param_name, param_value_size, param_value,
                                                    param_value_size_ret);
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* func_name) {
  return kl::cpu::extension_function(func_name);
}
}
