// Every integer function of every type, against 128-bit arithmetic.

#include <gtest/gtest.h>

#include <bit>

#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

using Wide = __int128;
using Unsigned = unsigned __int128;

/// The expressions that apply to a type, each with its value.
std::vector<std::pair<const char*, Wide>> expectations(const IntegerType& type, Wide x, Wide y, Wide z) {
  const IntegerType unsigned_type{"", type.bits, false};
  const std::uint64_t bits = unsigned_type.wrap(x);
  const int turn = static_cast<int>(y & (type.bits - 1));
  const Unsigned product = static_cast<Unsigned>(x) * y;
  const Wide high = type.wrap(static_cast<Wide>(product >> type.bits));
  const bool beyond_wide = !type.is_signed && product >> 126;
  std::vector<std::pair<const char*, Wide>> all = {
      {"abs(x)", x < 0 ? -x : x},
      {"abs_diff(x, y)", x < y ? y - x : x - y},
      {"add_sat(x, y)", type.saturate(x + y)},
      {"sub_sat(x, y)", type.saturate(x - y)},
      {"hadd(x, y)", (x + y) >> 1},
      {"rhadd(x, y)", (x + y + 1) >> 1},
      {"min(x, y)", std::min(x, y)},
      {"max(x, y)", std::max(x, y)},
      {"clamp(x, min(y, z), max(y, z))", std::clamp(x, std::min(y, z), std::max(y, z))},
      {"clz(x)", type.bits - static_cast<int>(std::bit_width(bits))},
      {"ctz(x)", std::min(std::countr_zero(bits), type.bits)},
      {"popcount(x)", std::popcount(bits)},
      {"rotate(x, y)", type.wrap(Wide{bits} << turn | Wide{bits} >> (type.bits - turn))},
      {"mul_hi(x, y)", high},
      {"mad_hi(x, y, z)", type.wrap(high + z)},
      {"mad_sat(x, y, z)", beyond_wide ? type.greatest() : type.saturate(x * y + z)},
      {"bitselect(x, y, z)", (x & ~z) | (y & z)},
      {"select(x, y, z)", z ? y : x},
  };
  if (type.bits < 64) all.emplace_back("upsample(x, abs(y))", x * (Wide{1} << type.bits) + (y < 0 ? -y : y));
  if (type.bits == 32) {
    all.emplace_back("mul24(x >> 8, y >> 8)", type.wrap((x >> 8) * (y >> 8)));
    all.emplace_back("mad24(x >> 8, y >> 8, z)", type.wrap((x >> 8) * (y >> 8) + z));
  }
  return all;
}

using Integers = testing::TestWithParam<IntegerType>;

TEST_P(Integers, MatchWideArithmetic) {
  constexpr std::size_t count = 3001;
  const IntegerType& type = GetParam();
  const auto in = integer_samples(3 * count);
  std::string source =
      "kernel void test(global const ulong* in, global ulong* out) { in += 3 * get_global_id(0);" +
      std::string(type.name) + " x = in[0], y = in[1], z = in[2]; out += get_global_id(0);";
  const auto expressions = expectations(type, 0, 0, 0);
  for (const auto& entry : expressions)
    source += "*out = " + std::string(entry.first) + "; out += get_global_size(0);";

  for (const std::string& form : code_forms) {
    std::vector<std::uint64_t> out(count * expressions.size());
    run(build(source + "}", form), {{count}}, {in, out});
    for (std::size_t i = 0; i < count; ++i) {
      const auto expected =
          expectations(type, type.wrap(in[3 * i]), type.wrap(in[3 * i + 1]), type.wrap(in[3 * i + 2]));
      for (std::size_t e = 0; e < expected.size(); ++e) {
        ASSERT_EQ(out[e * count + i], static_cast<std::uint64_t>(expected[e].second))
            << expected[e].first << " of " << std::hex << in[3 * i] << ' ' << in[3 * i + 1] << ' '
            << in[3 * i + 2] << ' ' << form;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Integers, testing::ValuesIn(integer_types), by_name);

}  // namespace
}  // namespace kl::test
