#include "tests/cpu-backend/builtins/maths_functions.h"

#include <climits>
#include <cmath>

namespace kl::test {
namespace {

constexpr mpfr_rnd_t nearest = MPFR_RNDN;
constexpr double exact = 0.5;

using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
using WithInt = int (*)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t);

MathsFunction of(const std::string& name, double ulps, Unary f) {
  return {name, name + "(x)", ulps, [f](mpfr_ptr r, const Operands& a) { return f(r, a.x, nearest); }};
}

MathsFunction of(const std::string& name, double ulps, Binary f) {
  return {name, name + "(x, y)", ulps,
          [f](mpfr_ptr r, const Operands& a) { return f(r, a.x, a.y, nearest); }};
}

MathsFunction of(const std::string& name, double ulps, WithInt f) {
  return {name, name + "(x, n)", ulps,
          [f](mpfr_ptr r, const Operands& a) { return f(r, a.x, a.n, nearest); }};
}

/// For exact functions that MPFR lacks, written in doubles.
MathsFunction plain(const std::string& name, const std::string& expression, double (*f)(double, double)) {
  return {name, expression, exact, [f](mpfr_ptr r, const Operands& a) {
            return mpfr_set_d(r, f(mpfr_get_d(a.x, nearest), mpfr_get_d(a.y, nearest)), nearest);
          }};
}

MathsFunction written(const std::string& expression, MathsFunction function) {
  function.expression = expression;
  return function;
}

MathsFunction within(double greatest_argument, MathsFunction function, bool absolute = false) {
  function.float_only = true;
  function.greatest_argument = greatest_argument;
  function.absolute = absolute;
  return function;
}

int inverse(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_ui_div(r, 1, x, mode);
}

// MPFR's own gives +inf for -0.
int inverse_root(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_zero_p(x) ? inverse(r, x, mode) : mpfr_rec_sqrt(r, x, mode);
}

// MPFR's own gives 1 for 1 and NaN.
int positive_power(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
  return mpfr_nan_p(y) ? mpfr_set(r, y, mode) : mpfr_powr(r, x, y, mode);
}

int log_gamma(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  int sign = 0;
  return mpfr_lgamma(r, &sign, x, mode);
}

int gamma_sign(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  int sign = 0;
  mpfr_lgamma(r, &sign, x, mode);
  const bool pole = mpfr_integer_p(x) && mpfr_sgn(x) <= 0;
  return mpfr_set_si(r, pole || !mpfr_number_p(x) ? 0 : sign, mode);
}

int quotient_bits(mpfr_ptr r, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
  long quotient = 0;
  mpfr_remquo(r, &quotient, x, y, mode);
  return mpfr_set_si(r, mpfr_nan_p(r) ? 0 : quotient % 128, mode);
}

int to_degrees(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  mpfr_const_pi(r, mode);
  mpfr_div(r, x, r, mode);
  return mpfr_mul_ui(r, r, 180, mode) | 1;
}

int to_radians(mpfr_ptr r, mpfr_srcptr x, mpfr_rnd_t mode) {
  mpfr_const_pi(r, mode);
  mpfr_mul(r, x, r, mode);
  return mpfr_div_ui(r, r, 180, mode) | 1;
}

bool is_regular(double x) {
  return std::isfinite(x) && x != 0;
}

void add_exact_functions(std::vector<MathsFunction>& all) {
  using std::fabs;
  all.insert(
      all.end(),
      {
          of("sqrt", exact, mpfr_sqrt),
          of("fabs", exact, mpfr_abs),
          of("ceil", exact, mpfr_rint_ceil),
          of("floor", exact, mpfr_rint_floor),
          of("trunc", exact, mpfr_rint_trunc),
          of("round", exact, mpfr_rint_round),
          of("rint", exact, mpfr_rint_roundeven),
          of("fdim", exact, mpfr_dim),
          of("fmod", exact, mpfr_fmod),
          of("remainder", exact, mpfr_remainder),
          of("ldexp", exact, mpfr_mul_2si),
          written("remquo(x, y, &k)", of("remquo", exact, mpfr_remainder)),
          written("(remquo(x, y, &k), k)", of("remquo_quotient", exact, quotient_bits)),
          written("(lgamma_r(x, &k), isfinite(x) ? k : 0)", of("lgamma_r_sign", exact, gamma_sign)),
          {"fma", "fma(x, y, z)", exact,
           [](mpfr_ptr r, const Operands& a) { return mpfr_fma(r, a.x, a.y, a.z, nearest); }},
          // Either zero may come of +0 and -0, which adding zero hides.
          plain("fmax", "fmax(x, y) + 0", [](double x, double y) { return std::fmax(x, y) + 0; }),
          plain("fmin", "fmin(x, y) + 0", [](double x, double y) { return std::fmin(x, y) + 0; }),
          plain("maxmag", "maxmag(x, y) + 0",
                [](double x, double y) {
                  return (fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : std::fmax(x, y)) + 0;
                }),
          plain("minmag", "minmag(x, y) + 0",
                [](double x, double y) {
                  return (fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : std::fmin(x, y)) + 0;
                }),
          plain("copysign", "copysign(x, isnan(y) ? 1 : y)",
                [](double x, double y) { return std::copysign(x, std::isnan(y) ? 1 : y); }),
          plain("logb", "logb(x)", [](double x, double) { return std::logb(x); }),
          plain("ilogb", "ilogb(x)",
                [](double x, double) -> double { return std::isnan(x) ? INT_MAX : std::ilogb(x); }),
          plain("frexp", "frexp(x, &k)",
                [](double x, double) { return is_regular(x) ? std::ldexp(x, -1 - std::ilogb(x)) : x; }),
          plain("frexp_exponent", "(frexp(x, &k), k)",
                [](double x, double) { return is_regular(x) ? std::logb(x) + 1 : 0; }),
          plain("modf", "modf(x, &w)", [](double x, double unused) { return std::modf(x, &unused); }),
          plain("modf_whole", "(modf(x, &w), w)", [](double x, double) { return std::trunc(x); }),
          plain("fract_whole", "(fract(x, &w), w)", [](double x, double) { return std::floor(x); }),
          plain("sign", "sign(x)",
                [](double x, double) { return std::isnan(x) ? 0
                                              : x == 0      ? x
                                                            : std::copysign(1, x); }),
          plain("step", "step(x, y)", [](double x, double y) { return y < x ? 0.0 : 1.0; }),
      });
}

void add_quick_functions(std::vector<MathsFunction>& all) {
  const std::pair<const char*, Unary> unary[] = {
      {"exp", mpfr_exp},   {"exp2", mpfr_exp2},     {"exp10", mpfr_exp10},
      {"log", mpfr_log},   {"log2", mpfr_log2},     {"log10", mpfr_log10},
      {"sqrt", mpfr_sqrt}, {"rsqrt", inverse_root}, {"recip", inverse}};
  // The specification bounds no `native_` function. These bounds are our own, and tighter than those it sets
  // for relaxed maths.
  for (const auto& [name, f] : unary) {
    all.push_back(within(0, of(std::string("half_") + name, 8192, f)));
    const bool grows = name[0] == 'e';
    all.push_back(within(grows ? 4 : 1e30, of(std::string("native_") + name, grows ? 16 : 4, f)));
  }
  all.insert(all.end(), {
                            within(0, of("half_sin", 8192, mpfr_sin)),
                            within(0, of("half_cos", 8192, mpfr_cos)),
                            within(0, of("half_tan", 8192, mpfr_tan)),
                            within(0, of("half_divide", 8192, mpfr_div)),
                            within(0, of("half_powr", 8192, positive_power)),
                            within(1e30, of("native_divide", 4, mpfr_div)),
                            within(4, of("native_powr", 512, positive_power)),
                            within(M_PI, of("native_sin", 16, mpfr_sin), true),
                            within(M_PI, of("native_cos", 16, mpfr_cos), true),
                            within(1, of("native_tan", 16, mpfr_tan)),
                        });
  for (MathsFunction function : {written("sin(x)", of("relaxed_sin", 8192, mpfr_sin)),
                                 written("(sincos(x, &w), w)", of("relaxed_cos", 8192, mpfr_cos))}) {
    function.options = "-cl-fast-relaxed-math";
    all.push_back(within(M_PI, function, true));
  }
  // The user's flags must not reach into a range reduction.
  for (MathsFunction function :
       {written("exp(x)", of("relaxed_exp", 3, mpfr_exp)), written("log(x)", of("relaxed_log", 3, mpfr_log)),
        written("pow(x, y)", of("relaxed_pow", 16, mpfr_pow))}) {
    function.options = "-cl-fast-relaxed-math";
    all.push_back(within(80, function));
  }
}

void add_constant_powers(std::vector<MathsFunction>& all) {
  for (const int halves : {-12, -5, -2, -1, 0, 1, 3, 4, 5, 7, 30}) {
    const std::string name =
        "pow_" + std::string(halves < 0 ? "minus_" : "") + std::to_string(std::abs(halves)) + "_halves";
    all.push_back({name, "pow(x, (T)" + std::to_string(halves / 2.0) + ")", 16,
                   [halves](mpfr_ptr r, const Operands& a) {
                     mpfr_set_d(r, halves / 2.0, nearest);
                     return mpfr_pow(r, a.x, r, nearest);
                   }});
  }
  all.push_back({"pown_3", "pown(x, 3)", 16,
                 [](mpfr_ptr r, const Operands& a) { return mpfr_pow_si(r, a.x, 3, nearest); }});
}

}  // namespace

std::vector<MathsFunction> maths_functions() {
  std::vector<MathsFunction> all = {
      of("acos", 4, mpfr_acos),
      of("acosh", 4, mpfr_acosh),
      of("acospi", 5, mpfr_acospi),
      of("asin", 4, mpfr_asin),
      of("asinh", 4, mpfr_asinh),
      of("asinpi", 5, mpfr_asinpi),
      of("atan", 5, mpfr_atan),
      of("atan2", 6, mpfr_atan2),
      of("atan2pi", 6, mpfr_atan2pi),
      of("atanh", 5, mpfr_atanh),
      of("atanpi", 5, mpfr_atanpi),
      of("cbrt", 2, mpfr_cbrt),
      of("cos", 4, mpfr_cos),
      of("cosh", 4, mpfr_cosh),
      of("cospi", 4, mpfr_cospi),
      of("degrees", 2, to_degrees),
      of("erf", 16, mpfr_erf),
      of("erfc", 16, mpfr_erfc),
      of("exp", 3, mpfr_exp),
      of("exp10", 3, mpfr_exp10),
      of("exp2", 3, mpfr_exp2),
      of("expm1", 3, mpfr_expm1),
      of("hypot", 4, mpfr_hypot),
      of("lgamma", 16, log_gamma),  // The specification sets it no bound.
      of("log", 3, mpfr_log),
      of("log10", 3, mpfr_log10),
      of("log1p", 2, mpfr_log1p),
      of("log2", 3, mpfr_log2),
      of("pow", 16, mpfr_pow),
      of("pown", 16, mpfr_pow_si),
      of("powr", 16, positive_power),
      of("radians", 2, to_radians),
      of("rootn", 16, mpfr_rootn_si),
      of("rsqrt", 2, inverse_root),
      of("sin", 4, mpfr_sin),
      written("sincos(x, &w)", of("sincos", 4, mpfr_sin)),
      written("(sincos(x, &w), w)", of("sincos_cosine", 4, mpfr_cos)),
      of("sinh", 4, mpfr_sinh),
      of("sinpi", 4, mpfr_sinpi),
      of("tan", 5, mpfr_tan),
      of("tanh", 5, mpfr_tanh),
      of("tanpi", 6, mpfr_tanpi),
      of("tgamma", 16, mpfr_gamma),
  };
  add_exact_functions(all);
  add_constant_powers(all);
  add_quick_functions(all);
  return all;
}

}  // namespace kl::test
