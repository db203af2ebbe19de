// What generated code may call in the driver's own process.

#include <cmath>
#include <cstring>
#include <limits>
#include <unordered_map>

#include "cpu-backend/builtins/linking/link.h"
#include "cpu-backend/builtins/printf_output.h"

// The compiler's run-time conversions of halves, for processors without F16C.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __extendhfsf2(), __extendhfdf2(), __truncsfhf2(), __truncdfhf2();

namespace kl::cpu {
namespace {

/// The quotient that `remquo` stores. It must have seven bits, and the C library's has three.
int quotient(double x, double y) {
  const long double divisor = std::fabs(y);
  const long double reduced = std::fmod(static_cast<long double>(std::fabs(x)), 128 * divisor);
  const long double whole = (reduced - std::remainder(reduced, divisor)) / divisor;
  if (std::isnan(whole)) return 0;
  const int low_bits = static_cast<int>(whole) % 128;
  return std::signbit(x) == std::signbit(y) ? low_bits : -low_bits;
}

double rootn(double x, int n) {
  const bool odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !odd)) return std::numeric_limits<double>::quiet_NaN();
  const auto root = static_cast<double>(std::pow(static_cast<long double>(std::fabs(x)), 1.0L / n));
  return odd ? std::copysign(root, x) : root;
}

// The C library's `cbrt` for doubles is outside OpenCL's bound, and its `lgamma` writes a global.

double precise_cbrt(double x) {
  return static_cast<double>(cbrtl(x));
}

double reentrant_lgamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

/// The C library lets a signalling NaN win over an infinity. OpenCL C has no such NaN.
double quiet_hypot(double x, double y) {
  return std::isinf(x) || std::isinf(y) ? std::numeric_limits<double>::infinity() : std::hypot(x, y);
}

template <class Signature>
void* address(Signature* function) {
  return reinterpret_cast<void*>(function);
}

using Unary = double(double);
using Binary = double(double, double);

}  // namespace

void* host_symbol(std::string_view name) {
  static const std::unordered_map<std::string_view, void*> symbols = {
      {"__kl_host_printf", address(print_formatted)},
      {"__kl_host_acosh", address<Unary>(acosh)},
      {"__kl_host_asinh", address<Unary>(asinh)},
      {"__kl_host_cbrt", address(precise_cbrt)},
      {"__kl_host_cos", address<Unary>(cos)},
      {"__kl_host_fmod", address<Binary>(fmod)},
      {"__kl_host_hypot", address(quiet_hypot)},
      {"__kl_host_ldexp", address<double(double, int)>(ldexp)},
      {"__kl_host_lgamma", address(reentrant_lgamma)},
      {"__kl_host_pow", address<Binary>(pow)},
      {"__kl_host_quotient", address(quotient)},
      {"__kl_host_remainder", address<Binary>(remainder)},
      {"__kl_host_rootn", address(rootn)},
      {"__kl_host_sin", address<Unary>(sin)},
      {"__kl_host_tan", address<Unary>(tan)},
      {"__kl_host_tgamma", address<Unary>(tgamma)},

#define KL_SYMBOL(name) {#name, address(name)}
#define KL_LIBM(name, Signature) {#name, address<Signature>(name)}, KL_SYMBOL(name##f)
      KL_LIBM(ceil, Unary),
      KL_LIBM(floor, Unary),
      KL_LIBM(nearbyint, Unary),
      KL_LIBM(rint, Unary),
      KL_LIBM(round, Unary),
      KL_LIBM(roundeven, Unary),
      KL_LIBM(trunc, Unary),
      KL_LIBM(fmax, Binary),
      KL_LIBM(fmin, Binary),
      KL_LIBM(fmod, Binary),
      KL_LIBM(fma, double(double, double, double)),
      KL_SYMBOL(memcmp),
      KL_SYMBOL(memcpy),
      KL_SYMBOL(memmove),
      KL_SYMBOL(memset),
      KL_SYMBOL(__extendhfsf2),
      KL_SYMBOL(__extendhfdf2),
      KL_SYMBOL(__truncsfhf2),
      KL_SYMBOL(__truncdfhf2),
#undef KL_LIBM
#undef KL_SYMBOL
  };
  const auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : found->second;
}

}  // namespace kl::cpu
