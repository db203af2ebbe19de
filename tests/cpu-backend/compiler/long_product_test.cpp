#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

TEST(LongProducts, HaveTheirHighHalvesInLanes) {
  Runner runner(R"(kernel void k(global ulong* out, global const ulong* in) {
    int i = get_global_id(0);
    ulong a = in[2 * i], b = in[2 * i + 1];
    vstore4((ulong4)(mul_hi(a, b), mul_hi((long)a, (long)b), mul_hi((long)a, -77L), mul_hi(a, ~4UL)), i, out);
  })",
                "-kl-vector-width=16");
  constexpr std::size_t count = 512;
  std::mt19937 random(3);
  std::vector<std::uint32_t> words(4 * count);
  for (std::uint32_t& word : words) word = random() % 4 == 0 ? 0U - random() % 2 : random();
  GuardedWords in(words);
  GuardedWords out{std::vector<std::uint32_t>(8 * count)};
  runner.run({.global = {count, 1, 1}}, {&out, &in});
  EXPECT_THAT(runner.remarks(), testing::HasSubstr("vectorised"));

  const auto long_at = [](const std::vector<std::uint32_t>& from, std::size_t i) {
    return std::uint64_t{from[2 * i + 1]} << 32 | from[2 * i];
  };
  const auto high = [](auto a, auto b) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b) >> 64);
  };
  const auto results = out.words();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t a = long_at(words, 2 * i);
    const std::uint64_t b = long_at(words, 2 * i + 1);
    const auto signed_a = static_cast<std::int64_t>(a);
    ASSERT_EQ(long_at(results, 4 * i), high(a, b));
    ASSERT_EQ(long_at(results, 4 * i + 1), high(signed_a, static_cast<std::int64_t>(b)));
    ASSERT_EQ(long_at(results, 4 * i + 2), high(signed_a, std::int64_t{-77}));
    ASSERT_EQ(long_at(results, 4 * i + 3), high(a, ~std::uint64_t{4}));
  }
}

}  // namespace
}  // namespace kl::cpu
