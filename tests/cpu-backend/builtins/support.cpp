#include "tests/cpu-backend/builtins/support.h"

#include <cmath>
#include <cstdlib>
#include <random>

namespace kl::test {

const Driver& driver() {
  static const Driver loaded = [] {
    setenv("KERNEL_LAB_CPU_CACHE", "off", true);
    return Driver(KL_BUILTIN_DRIVER);
  }();
  return loaded;
}

Program build(const std::string& source, const std::string& options) {
  return driver().build("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source,
                        "-cl-std=CL3.0 " + options);
}

void run(const Program& program, const Range& range, const std::vector<Argument>& arguments) {
  driver().run(program, "test", range, arguments);
}

long double round_to_integer(long double x, char mode) {
  return mode == 'z'   ? std::trunc(x)
         : mode == 'p' ? std::ceil(x)
         : mode == 'n' ? std::floor(x)
                       : std::rint(x);
}

long double Format::greatest() const {
  return std::ldexp(2 - std::ldexp(1.0L, 1 - precision), greatest_exponent);
}

int Format::spacing(long double x) const {
  return std::max(std::ilogb(x), least_exponent()) + 1 - precision;
}

long double Format::round(long double x, char mode) const {
  if (!std::isfinite(x)) return x;
  const long double rounded = std::ldexp(round_to_integer(std::ldexp(x, -spacing(x)), mode), spacing(x));
  if (std::fabs(rounded) <= greatest()) return rounded;
  return std::copysign(mode == 'e' || mode == (x > 0 ? 'p' : 'n') ? HUGE_VALL : greatest(), x);
}

std::vector<std::uint64_t> integer_samples(std::size_t count) {
  std::mt19937_64 random(count);
  std::vector<std::uint64_t> samples(count);
  for (std::uint64_t& sample : samples) {
    const unsigned top = random() % 2 ? (8U << random() % 4) - 1 : random() % 64;
    sample = random() % 3 ? (1ULL << top) + (random() % 2 << random() % (top + 1)) : random() >> (63 - top);
    sample += random() % 3 - 1;
    if (random() % 2) sample = -sample;
  }
  return samples;
}

}  // namespace kl::test
