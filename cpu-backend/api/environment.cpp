#include "cpu-backend/api/environment.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace kl::cpu {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

bool debug_wanted() {
  const std::string_view value = variable("KERNEL_LAB_CPU_DEBUG");
  return !value.empty() && value != "0";
}

unsigned wanted_threads(unsigned available) {
  const std::string_view text = variable("KERNEL_LAB_CPU_THREADS");
  if (text.empty()) return available;
  unsigned threads = 0;
  if (std::from_chars(text.begin(), text.end(), threads).ptr != text.end() || threads == 0) {
    std::fputs("kernel-lab-cpu: ignoring KERNEL_LAB_CPU_THREADS, which is not a whole number from 1\n",
               stderr);
    return available;
  }
  return std::min(threads, available);
}

std::string_view extra_build_options() {
  return variable("KERNEL_LAB_CPU_OPTIONS");
}

}  // namespace kl::cpu
