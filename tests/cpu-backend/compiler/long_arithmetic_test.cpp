#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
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

TEST(LongQuotients, ByOneWordAreExactInLanes) {
  constexpr std::size_t count = 8192;
  constexpr std::uint64_t prime = 4294967291;
  std::mt19937_64 random(5);
  std::vector<std::uint64_t> operands;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t divisor =
        random() % 8 == 0 ? UINT32_MAX : std::max<std::uint64_t>(1, random() >> (32 + random() % 32));
    const std::uint64_t any = random() % 8 == 0   ? 0 - random() % 2
                              : random() % 8 == 0 ? 1UL << 63
                                                  : random() >> (i % 3 * 11);
    // At a multiple, beside one, and half way to the next, where a digit is rounded either way.
    const std::array<std::uint64_t, 4> rests{0, divisor - 1, divisor / 2, any % divisor};
    operands.insert(operands.end(), {any - any % divisor + rests[random() % 4], divisor});
  }
  std::vector<std::uint32_t> words(2 * operands.size());
  std::memcpy(words.data(), operands.data(), sizeof(std::uint64_t) * operands.size());
  // The first is known to fit a word, and the second is tested.
  for (const std::string divisor : {"(uint)in[2 * i + 1]", "in[2 * i + 1]"}) {
    Runner runner(R"(kernel void k(global ulong* out, global const ulong* in) {
      int i = get_global_id(0);
      ulong a = in[2 * i], b = )" +
                      divisor + R"(;
      vstore8((ulong8)(a / b, (a + 1) % b, (long)a / (long)b, (long)(a + 1) % (long)b, a % 4294967291UL,
                       (long)a / 1000003L, a * a % b, a / 3), i, out);
    })",
                  "-kl-vector-width=16");
    GuardedWords in(words);
    GuardedWords out{std::vector<std::uint32_t>(16 * count)};
    runner.run({.global = {count, 1, 1}}, {&out, &in});
    std::vector<std::array<std::uint64_t, 8>> results(count);
    std::memcpy(results.data(), out.words().data(), sizeof results.front() * count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t a = operands[2 * i];
      const std::uint64_t b = operands[2 * i + 1];
      const auto with_sign = [](std::uint64_t bits) { return static_cast<std::int64_t>(bits); };
      ASSERT_THAT(results[i], testing::ElementsAre(a / b, (a + 1) % b, with_sign(a) / with_sign(b),
                                                   with_sign(a + 1) % with_sign(b), a % prime,
                                                   with_sign(a) / 1000003, a * a % b, a / 3))
          << a << " and " << b;
    }
  }
}

}  // namespace
}  // namespace kl::cpu
