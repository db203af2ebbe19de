#include "cpu-backend/runtime/processor.h"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cstdlib>
#include <fstream>

namespace kl::cpu {
namespace {

constexpr std::uint32_t pci_intel = 0x8086;
constexpr std::uint32_t pci_amd = 0x1022;

Processor describe() {
  Processor processor{.name = "x86-64"};
  std::ifstream cpuinfo("/proc/cpuinfo");
  // An empty line ends the first processor's entry.
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
    const std::string value = boost::trim_copy(line.substr(line.find(':') + 1));
    if (line.starts_with("model name")) processor.name = value;
    if (line.starts_with("cpu MHz")) processor.megahertz = std::strtoul(value.c_str(), nullptr, 10);
  }
  if (unsigned kilohertz = 0;
      std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") >> kilohertz) {
    processor.megahertz = kilohertz / 1000;
  }
  processor.pci_vendor = __builtin_cpu_is("intel") ? pci_intel : __builtin_cpu_is("amd") ? pci_amd : 0;
  processor.vector_bytes = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
  processor.cache_line_bytes = std::max(sysconf(_SC_LEVEL1_DCACHE_LINESIZE), 0L);
  processor.cache_bytes = std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  // The C library counts the caches of all an AMD processor's dies, though a core can use only one.
  if (std::uint64_t kibibytes = 0;
      std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kibibytes) {
    processor.cache_bytes = kibibytes << 10;
  }
  return processor;
}

}  // namespace

const Processor& host_processor() {
  static const Processor processor = describe();
  return processor;
}

}  // namespace kl::cpu
