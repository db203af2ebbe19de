// Every conversion between every pair of types, against long doubles, which hold all of their values.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <functional>
#include <optional>

#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

/// Integers travel as 64 bits, and floating-point numbers as the bits of a double.
using Bits = std::uint64_t;

Bits to_bits(long double x) {
  return std::bit_cast<Bits>(std::isnan(x) ? double{NAN} : static_cast<double>(x));
}

struct Conversion {
  std::string expression;
  std::function<std::optional<Bits>(long double)> expected;  ///< nothing where the implementation decides
};

std::optional<Bits> to_integer(const IntegerType& type, long double x, bool from_integer, bool saturate,
                               char mode) {
  if (std::isnan(x)) return saturate ? std::optional<Bits>(0) : std::nullopt;
  const auto whole = static_cast<__int128>(round_to_integer(std::clamp(x, -1e30L, 1e30L), mode));
  if (!saturate && !from_integer && whole != type.saturate(whole)) return std::nullopt;
  return saturate ? type.saturate(whole) : type.wrap(whole);
}

std::vector<Conversion> conversions(const std::string& source, bool from_integer) {
  std::vector<Conversion> all;
  for (const std::string rounding : {"", "_rte", "_rtz", "_rtp", "_rtn"}) {
    const auto mode = [&](char otherwise) { return rounding.empty() ? otherwise : rounding.back(); };
    for (const IntegerType& type : integer_types) {
      for (const bool saturate : {false, true}) {
        all.push_back(
            {"convert_" + std::string(type.name) + (saturate ? "_sat" : "") + rounding + "(x)",
             [=, m = mode('z')](long double x) { return to_integer(type, x, from_integer, saturate, m); }});
      }
    }
    for (const Format& format : formats) {
      const auto expected = [=, m = mode('e')](long double x) { return to_bits(format.round(x, m)); };
      all.push_back({"bits(convert_" + std::string(format.name) + rounding + "(x))", expected});
      if (format.precision == half_format.precision && (source == "float" || source == "double"))
        all.push_back({"(vstore_half" + rounding + "(x, 0, &h), bits(vload_half(0, &h)))", expected});
    }
  }
  return all;
}

void check_conversions(const std::string& type, bool from_integer, const std::vector<long double>& values) {
  std::vector<Bits> in;
  in.reserve(values.size());
  for (const long double x : values) in.push_back(from_integer ? static_cast<__int128>(x) : to_bits(x));
  const auto all = conversions(type, from_integer);
  std::string source =
      "ulong bits(double x) { return isnan(x) ? 0x7ff8000000000000 : as_ulong(x); }"
      "kernel void test(global const " +
      std::string(from_integer ? "ulong" : "double") +
      "* in, global ulong* out) { half h; out += get_global_id(0);" + type + " x = in[get_global_id(0)];";
  for (const Conversion& conversion : all)
    source += "*out = " + conversion.expression + "; out += get_global_size(0);";

  for (const std::string& form : code_forms) {
    std::vector<Bits> out(all.size() * in.size());
    run(build(source + "}", form), {{in.size()}}, {std::as_const(in), out});
    for (std::size_t i = 0; i < out.size(); ++i) {
      const Conversion& conversion = all[i / in.size()];
      const long double x = values[i % in.size()];
      ASSERT_EQ(out[i], conversion.expected(x).value_or(out[i]))
          << conversion.expression << " of " << type << ' ' << x << ' ' << form;
    }
  }
}

using FromInteger = testing::TestWithParam<IntegerType>;

TEST_P(FromInteger, RoundsAndSaturates) {
  std::vector<long double> values;
  for (const Bits bits : integer_samples(1024)) values.push_back(GetParam().wrap(bits));
  check_conversions(GetParam().name, true, values);
}

INSTANTIATE_TEST_SUITE_P(, FromInteger, testing::ValuesIn(integer_types), by_name);

using FromFloat = testing::TestWithParam<Format>;

TEST_P(FromFloat, RoundsAndSaturates) {
  const Format& format = GetParam();
  std::vector<long double> values = {-0.0, HUGE_VALL, -HUGE_VALL, NAN};
  for (const Bits bits : integer_samples(255))
    for (const int scale : {0, 1, -1, -2, -20, -45, -80, -170, 90})
      values.push_back(format.round(std::ldexp(static_cast<long double>(static_cast<long>(bits)), scale)));
  check_conversions(format.name, false, values);
}

INSTANTIATE_TEST_SUITE_P(, FromFloat, testing::ValuesIn(formats), by_name);

}  // namespace
}  // namespace kl::test
