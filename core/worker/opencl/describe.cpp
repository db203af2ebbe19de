#include "core/worker/opencl/describe.h"

#include <array>
#include <cstring>

#include "core/support/names.h"
#include "core/support/text.h"

namespace kl::worker {
namespace {

struct Property {
  cl_device_info key;
  const char* name;
};

#define KL_PROPERTY(name) \
  Property {              \
    name, #name           \
  }
constexpr std::array texts{KL_PROPERTY(CL_DEVICE_PROFILE), KL_PROPERTY(CL_DEVICE_OPENCL_C_VERSION),
                           KL_PROPERTY(CL_DEVICE_IL_VERSION)};
constexpr std::array numbers{KL_PROPERTY(CL_DEVICE_ADDRESS_BITS),
                             KL_PROPERTY(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
                             KL_PROPERTY(CL_DEVICE_HOST_UNIFIED_MEMORY),
                             KL_PROPERTY(CL_DEVICE_ERROR_CORRECTION_SUPPORT),
                             KL_PROPERTY(CL_DEVICE_MAX_CONSTANT_ARGS),
                             KL_PROPERTY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
                             KL_PROPERTY(CL_DEVICE_MAX_PARAMETER_SIZE),
                             KL_PROPERTY(CL_DEVICE_MEM_BASE_ADDR_ALIGN),
                             KL_PROPERTY(CL_DEVICE_MAX_NUM_SUB_GROUPS),
                             KL_PROPERTY(CL_DEVICE_IMAGE2D_MAX_WIDTH),
                             KL_PROPERTY(CL_DEVICE_IMAGE2D_MAX_HEIGHT),
                             KL_PROPERTY(CL_DEVICE_IMAGE3D_MAX_DEPTH),
                             KL_PROPERTY(CL_DEVICE_MAX_SAMPLERS),
                             KL_PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
                             KL_PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
                             KL_PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE),
                             KL_PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT),
                             KL_PROPERTY(CL_DEVICE_PARTITION_MAX_SUB_DEVICES),
                             KL_PROPERTY(CL_DEVICE_PRINTF_BUFFER_SIZE),
                             KL_PROPERTY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                             KL_PROPERTY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV),
                             KL_PROPERTY(CL_DEVICE_PROFILING_TIMER_RESOLUTION)};
constexpr std::array float_configs{KL_PROPERTY(CL_DEVICE_SINGLE_FP_CONFIG),
                                   KL_PROPERTY(CL_DEVICE_DOUBLE_FP_CONFIG)};
constexpr std::array feature_lists{KL_PROPERTY(CL_DEVICE_OPENCL_C_FEATURES)};
#undef KL_PROPERTY

std::string tidy(const std::string& text) {
  return valid_utf8(trim(before_nul(text)));
}

/// Empty for what the device does not know.
std::string raw_info(const cl::Device& device, cl_device_info key) {
  std::array<char, 16384> bytes{};
  std::size_t size = 0;
  if (clGetDeviceInfo(device(), key, bytes.size(), bytes.data(), &size) != CL_SUCCESS) return "";
  return {bytes.data(), std::min(size, bytes.size())};
}

std::uint64_t as_number(const std::string& bytes) {
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

std::string float_features(std::uint64_t config) {
  // In the order of the CL_FP_* bits.
  constexpr std::array names{
      "denormals",         "infinity and NaN",   "round to nearest", "round to zero",
      "round to infinity", "fused multiply-add", "in software",      "correctly rounded divide and sqrt"};
  std::vector<std::string> features;
  for (std::size_t bit = 0; bit < names.size(); ++bit) {
    if ((config >> bit & 1) != 0) features.emplace_back(names[bit]);
  }
  return features.empty() ? "none" : join(features, ", ");
}

std::string feature_names(const std::string& bytes) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at + sizeof(cl_name_version) <= bytes.size(); at += sizeof(cl_name_version))
    names.push_back(tidy(bytes.substr(at + offsetof(cl_name_version, name), CL_NAME_VERSION_MAX_NAME_SIZE)));
  return join(names, " ");
}

bool splits_by_counts(const cl::Device& device) {
  const std::string bytes = raw_info(device, CL_DEVICE_PARTITION_PROPERTIES);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(cl_device_partition_property)) {
    if (as_number(bytes.substr(at)) == CL_DEVICE_PARTITION_BY_COUNTS) return true;
  }
  return false;
}

}  // namespace

Device describe_device(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  Device result{.name = tidy(device.getInfo<CL_DEVICE_NAME>()),
                .platform = tidy(platform.getInfo<CL_PLATFORM_NAME>()),
                .vendor = tidy(device.getInfo<CL_DEVICE_VENDOR>()),
                .driver_version = tidy(device.getInfo<CL_DRIVER_VERSION>()),
                .opencl_version = tidy(device.getInfo<CL_DEVICE_VERSION>()),
                .type = (type & CL_DEVICE_TYPE_CPU) != 0   ? DeviceType::cpu
                        : (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu
                                                           : DeviceType::accelerator,
                .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() & INT32_MAX),
                .clock_mhz = static_cast<int>(device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>() & INT32_MAX),
                .global_memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
                .max_allocation_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
                .cache_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
                .max_work_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                .max_work_item_sizes = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>(),
                .images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE,
                .extensions = split_words(tidy(device.getInfo<CL_DEVICE_EXTENSIONS>()))};
  // AMD's driver names a device by its architecture alone, such as "gfx1100".
  if (result.has_extension("cl_amd_device_attribute_query")) {
    const std::string board = tidy(raw_info(device, CL_DEVICE_BOARD_NAME_AMD));
    if (!board.empty() && !contains(result.name, board)) result.name = board + " (" + result.name + ")";
  }
  result.partitionable = splits_by_counts(device) || result.has_extension("cl_kl_explain");
  result.properties["CL_PLATFORM_VERSION"] = tidy(platform.getInfo<CL_PLATFORM_VERSION>());
  const auto add = [&](const auto& properties, const auto& spell) {
    for (const Property& property : properties) {
      if (const std::string bytes = raw_info(device, property.key); !bytes.empty())
        result.properties[property.name] = spell(bytes);
    }
  };
  add(texts, tidy);
  add(feature_lists, feature_names);
  add(numbers, [](const std::string& bytes) { return std::to_string(as_number(bytes)); });
  add(float_configs, [](const std::string& bytes) { return float_features(as_number(bytes)); });
  return result;
}

}  // namespace kl::worker
