#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kl {

/// `native` is a compiler that builds baselines: it takes a device's place in the matrix.
enum class DeviceType { cpu, gpu, accelerator, native };
std::string_view to_string(DeviceType type);

/// The best rates that the lab measured on a device: the roofs of a roofline.
struct Peaks {
  double flops_per_second = 0;         ///< Single precision; a multiply-add counts as two.
  double double_flops_per_second = 0;  ///< 0 without doubles.
  double bytes_per_second = 0;         ///< Global memory, on buffers larger than the caches.
};

inline constexpr const char* builtin_device = "builtin";

struct Device {
  /// "builtin", "pocl", "nvidia", "nvidia.2", "g++", "nvidia@host". It survives a driver upgrade.
  std::string id;
  std::string name;
  std::string platform;
  std::string vendor;
  std::string driver_version;
  std::string opencl_version;
  DeviceType type = DeviceType::cpu;
  std::string machine;  ///< Machine::name.
  std::string driver;   ///< The library that runs it, or the compiler's command.
  /// Why it cannot be used, and what to install: only a missing compiler is listed in that state.
  std::string unavailable;

  int compute_units = 0;
  int clock_mhz = 0;
  std::uint64_t global_memory_bytes = 0;
  std::uint64_t max_allocation_bytes = 0;
  std::uint64_t local_memory_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::uint64_t max_work_group_size = 0;
  std::vector<std::uint64_t> max_work_item_sizes;
  bool images = false;
  bool partitionable = false;  ///< It can run on fewer compute units.
  std::vector<std::string> extensions;
  /// Everything else that the driver reports, by OpenCL's name ("CL_DEVICE_ADDRESS_BITS"), for showing.
  std::map<std::string, std::string> properties;

  std::optional<Peaks> peaks;   ///< Only in results that measured them.
  std::optional<double> price;  ///< From the settings.

  bool has_extension(std::string_view extension) const;
};

struct Machine {
  std::string name;  ///< The host name, or the name that a remote machine was given.
  bool remote = false;
  std::string os;
  std::string cpu;
  int cpu_threads = 0;
  std::uint64_t memory_bytes = 0;
  std::string lab_version;
};

/// A driver or host that gave no device, and why.
struct DriverProblem {
  std::string source;  ///< The .icd file, library or host.
  std::string machine;
  std::string reason;
};

struct Inventory {
  std::vector<Machine> machines;  ///< This machine first.
  std::vector<Device> devices;    ///< OpenCL devices, the built-in one first.
  std::vector<Device> compilers;
  std::vector<DriverProblem> problems;

  /// A device or compiler, or null.
  const Device* find(std::string_view id) const;
};

}  // namespace kl
