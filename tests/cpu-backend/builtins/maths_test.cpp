// Every maths function against MPFR. KL_MATHS_SAMPLES sets how many random arguments each type gets.

#include <gtest/gtest.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <random>

#include "tests/cpu-backend/builtins/maths_functions.h"
#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

/// Numbers of every format travel as doubles.
struct Sample {
  double x, y, z, n;
};

std::vector<double> special_values(const Format& format) {
  const double least = std::ldexp(1.0, format.least_exponent()),
               epsilon = std::ldexp(1.0, 1 - format.precision);
  std::vector<double> values = {NAN};
  for (const double x :
       {0.0, least * epsilon, least * (1 - epsilon), least, 0.5, 1 - epsilon / 2, 1.0, 1 + epsilon, 1.5, 2.0,
        3.0, 1 / epsilon + 1, 2 / epsilon, static_cast<double>(format.greatest()), HUGE_VAL})
    values.insert(values.end(), {x, -x});
  return values;
}

double random_value(const Format& format, std::mt19937_64& random) {
  const auto uniform = [&](double low, double high) {
    return low + (high - low) * std::ldexp(random() >> 11, -53);
  };
  const auto power = [&](int low, int high) {
    return std::ldexp(uniform(1, 2), static_cast<int>(std::floor(uniform(low, high))));
  };
  const double sign = random() % 3 ? 1 : -1, exponents = format.greatest_exponent + format.precision;
  switch (random() % 9) {
    case 0:
    case 1:
      return sign * power(-exponents, format.greatest_exponent + 1);
    case 2:
      return uniform(-1, 1);
    case 3:
      return uniform(-6, 6);
    case 4:
      return sign * power(-12, 8);
    case 5:
      return uniform(-1, 1) * exponents * (random() % 2 ? 1 : M_LN2);
    case 6:
      return 1 + sign * power(-format.precision, 0);
    case 7:
      return sign * M_PI_2 * std::round(power(0, 34));
    default:
      return sign * std::round(power(0, 12)) / 4;
  }
}

std::vector<Sample> make_samples(const Format& format, const MathsFunction& function) {
  const std::vector<double> specials = special_values(format);
  const int integers[] = {0,       1,      -1,   2,    -2,   3,     -3,    127,
                          128,     -127,   -150, 1023, 1024, -1023, -1075, (1 << 24) + 1,
                          INT_MAX, INT_MIN};
  const bool binary = function.expression.find(", ") != std::string::npos;
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < specials.size(); ++i)
    for (std::size_t j = 0; j < (binary ? specials.size() : 1); ++j)
      samples.push_back({specials[i], specials[j], specials[(i + 3 * j) % specials.size()],
                         1.0 * integers[j % std::size(integers)]});

  const char* asked = std::getenv("KL_MATHS_SAMPLES");
  std::mt19937_64 random(format.precision);
  for (int count = asked ? std::stoi(asked) : 1500; count > 0; --count) {
    const auto value = [&] { return static_cast<double>(format.round(random_value(format, random))); };
    Sample sample{value(), value(), value(),
                  static_cast<double>(static_cast<int>(random()) >> random() % 32)};
    // Powers are hardest just short of overflow and underflow, and fused sums when they cancel.
    const double steep = (static_cast<double>(random() % 2200) / 1000 - 1.1) * format.greatest_exponent /
                         std::log2(std::fabs(sample.x));
    if (count % 4 == 0) sample.y = format.round(steep);
    if (count % 4 == 0 && std::fabs(steep) < INT_MAX) sample.n = std::round(steep);
    if (count % 4 == 1) sample.z = format.round(-sample.x * sample.y);
    samples.push_back(sample);
  }
  return samples;
}

/// The exact result, to the 64 bits of a long double and with its wider range.
struct Expected {
  long double value;
  bool exact;
};

Expected reference(const MathsFunction& function, const Sample& sample) {
  MPFR_DECL_INIT(x, 53);
  MPFR_DECL_INIT(y, 53);
  MPFR_DECL_INIT(z, 53);
  MPFR_DECL_INIT(result, 64);
  mpfr_set_d(x, sample.x, MPFR_RNDN);
  mpfr_set_d(y, sample.y, MPFR_RNDN);
  mpfr_set_d(z, sample.z, MPFR_RNDN);
  const int ternary = function.reference(result, {x, y, z, static_cast<int>(sample.n)});
  return {mpfr_get_ld(result, MPFR_RNDN), ternary == 0};
}

bool is_judged(const MathsFunction& function, const Sample& sample, long double expected) {
  if (function.greatest_argument == 0) return true;
  const auto inside = [&](double x) {
    return std::fabs(x) >= FLT_MIN && std::fabs(x) <= function.greatest_argument;
  };
  const bool binary = function.expression.find('y') != std::string::npos;
  return inside(sample.x) && (!binary || inside(sample.y)) && std::fabs(expected) > 1e-36 &&
         std::fabs(expected) < 1e36;
}

/// The error in units of the last place. It is infinite where the specification fixes a result exactly.
double error_of(const MathsFunction& function, const Format& format, const Sample& sample, Expected expected,
                long double got) {
  const long double exact = expected.value;
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) == std::isnan(got) ? 0 : HUGE_VAL;
  if (function.absolute) return std::ldexp(std::fabs(got - exact), format.precision);
  if (got == exact) return std::signbit(got) == std::signbit(exact) ? 0 : HUGE_VAL;
  if (std::isinf(got) && got == format.round(exact)) return 0;
  if (std::isinf(exact) || (expected.exact && (exact == 0 || sample.x == 0 || std::isinf(sample.x))))
    return HUGE_VAL;
  if (std::isinf(got)) got = std::copysign(std::ldexp(1.0L, format.greatest_exponent + 1), got);
  // At a power of two, the smaller of the two spacings counts.
  return std::ldexp(std::fabs(got - exact), -format.spacing(std::nextafter(exact, 0.0L)));
}

/// One kernel serves every type, since a build costs more than the samples.
std::string kernel_source(const MathsFunction& function, std::size_t types) {
  std::string source = "kernel void test(global const double4* samples, global double* results) {\n";
  for (std::size_t t = 0; t < types; ++t) {
    source += "{ typedef " + std::string(formats[t].name) + " T; size_t i = get_global_id(0) + " +
              std::to_string(t) +
              " * get_global_size(0); T x = samples[i].x, y = samples[i].y, z = samples[i].z, w; int n = "
              "samples[i].w, k;"
              "results[i] = " +
              function.expression + "; }\n";
  }
  return source + "}";
}

using Maths = testing::TestWithParam<MathsFunction>;

TEST_P(Maths, StaysWithinItsBound) {
  const MathsFunction& function = GetParam();
  const std::size_t types = function.float_only ? 1 : std::size(formats);
  std::vector<Sample> samples;
  for (std::size_t t = 0; t < types; ++t)
    std::ranges::copy(make_samples(formats[t], function), back_inserter(samples));
  const std::size_t count = samples.size() / types;

  std::vector<std::vector<double>> results;
  for (const std::string& form : code_forms) {
    run(build(kernel_source(function, types), form + " " + function.options), {{count}},
        {std::as_const(samples), results.emplace_back(samples.size())});
  }

  std::printf("| `%s` | %g |", function.name.c_str(), function.ulps);
  for (std::size_t t = 0; t < types; ++t) {
    // No bound for half is tighter than one unit, unless it is correct rounding.
    const double bound =
        formats[t].precision == half_format.precision ? std::min(function.ulps, 1.0) : function.ulps;
    double worst = -1;
    int failures = 0;
    for (std::size_t i = t * count; i < (t + 1) * count; ++i) {
      const Sample& sample = samples[i];
      const Expected expected = reference(function, sample);
      if (!is_judged(function, sample, expected.value)) continue;
      for (std::size_t form = 0; form < results.size(); ++form) {
        const double error = error_of(function, formats[t], sample, expected, results[form][i]);
        worst = std::max(worst, error);
        if (error <= bound || ++failures > 4) continue;
        ADD_FAILURE() << formats[t].name << ' ' << function.expression << ' ' << code_forms[form] << ": "
                      << error << " ulp at x = " << sample.x << ", y = " << sample.y << ", z = " << sample.z
                      << ", n = " << sample.n << ": " << results[form][i] << " for " << expected.value;
      }
    }
    EXPECT_GE(worst, 0) << "no sample was judged";
    std::printf(" %.2f |", worst);
  }
  std::puts("");
}

INSTANTIATE_TEST_SUITE_P(, Maths, testing::ValuesIn(maths_functions()), by_name);

// Programs, such as PyOpenCL's tests, expect far more of it than the specification's 5 ulp.
TEST(Arctangent, OfFloatIsCloseToTheCLibrarys) {
  std::vector<float> arguments(20'000);
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = static_cast<float>(i) / 1000 - 10;
  std::vector<float> results = arguments;
  run(build("kernel void test(global float* x) { x += get_global_id(0); *x = atan(*x); }"),
      {{results.size()}}, {results});
  for (std::size_t i = 0; i < arguments.size(); ++i)
    ASSERT_NEAR(results[i], std::atan(double{arguments[i]}), 1.3e-7) << arguments[i];
}

}  // namespace
}  // namespace kl::test
