// The float functions of one argument against the double ones, which the MPFR test vouches for and which
// are quick enough to try every float. KL_FLOAT_STRIDE=1 does so.

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/cpu-backend/builtins/maths_functions.h"
#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

constexpr const char* source = R"(
kernel void test(global float* errors, uint stride) {
  float worst = 0;
  for (ulong bits = get_global_id(0) * stride; bits <= UINT_MAX; bits += get_global_size(0) * stride) {
    const float x = as_float((uint)bits), got = FUNCTION(x);
    const double exact = FUNCTION((double)x);
    const double unit = fmax(as_double(as_ulong(exact) - 1 & 0x7ff0000000000000) * 0x1p-23, 0x1p-149);
    const float error = fabs((isinf(got) ? copysign(0x1p128, (double)got) : got) - exact) / unit;
    const bool same = isnan(got) ? isnan(exact) : isinf(got) || exact == 0 ? got == (float)exact : false;
    worst = fmax(worst, same ? 0 : isnan(error) || exact == 0 ? INFINITY : error);
  }
  errors[get_global_id(0)] = worst;
})";

std::vector<MathsFunction> approximated() {
  std::vector<MathsFunction> functions = maths_functions();
  // The gamma functions are the double ones, rounded.
  std::erase_if(functions, [](const MathsFunction& f) {
    return f.ulps < 1 || f.float_only || f.expression != f.name + "(x)" || f.name.ends_with("gamma");
  });
  return functions;
}

using EveryFloat = testing::TestWithParam<MathsFunction>;

TEST_P(EveryFloat, StaysWithinItsBound) {
  const char* asked = std::getenv("KL_FLOAT_STRIDE");
  const std::uint32_t stride = asked ? std::stoi(asked) : 4099;
  std::vector<float> errors(1 << 14);
  run(build(source, "-w -DFUNCTION=" + GetParam().name), {{errors.size()}, {64}},
      {errors, Argument::value(stride)});
  const float worst = std::ranges::max(errors);
  EXPECT_LE(worst, GetParam().ulps);
  EXPECT_GT(worst, 0.49) << "rounding alone should show";
  std::printf("| `%s` | %g | %.2f |\n", GetParam().name.c_str(), GetParam().ulps, worst);
}

INSTANTIATE_TEST_SUITE_P(, EveryFloat, testing::ValuesIn(approximated()), by_name);

}  // namespace
}  // namespace kl::test
