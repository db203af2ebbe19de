// The bits of a result follow from the kernel, its options and its inputs, and from nothing else.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t items = 64;
constexpr std::uint32_t results_each = 24;

/// `n` and `zero` are constants only once the kernel is specialised.
constexpr const char* source = R"(kernel void k(global float* out, global const float* in, int n, int zero) {
  const size_t i = get_global_id(0);
  const float x = in[i], y = in[i + 64], m = n;
  out += 24 * i;
  *out++ = 1 / sqrt(m);
  *out++ = 1 / sqrt(x) + rsqrt(y) + sqrt(y);
  *out++ = rsqrt(m + 4) + native_rsqrt(m + 6);
  *out++ = y / sqrt(x);
  *out++ = native_rsqrt(y);
  *out++ = native_divide(x, y) + native_recip(x) + native_sqrt(y);
  *out++ = x / m;
  *out++ = x / y;
  *out++ = m * 0.1f - 0.7f;
  *out++ = mad(m, 1.1f, -7.7f);
  const float product = x * y, scaled = m * 0.3f;
  *out++ = product - 1;
  *out++ = x + scaled;
  *out++ = (x + m) - m;
  *out++ = -x * zero;
  *out++ = fmin(-(float)zero, 0.f);
  *out++ = fmax((float)zero, -0.f);
  *out++ = exp(m / 9) + sin(m) + pow(x, m) + log(y);
  *out++ = as_float((int)(m * 1e9f));
  *out++ = (uchar)(x * 300) + convert_short(y * 1e5f);
  *out++ = (uint)(x * 1e10f) % 1000 + (uint)(-y * 1e10f) % 1000 + (ulong)(x * -1e19f) % 1000;
  float sum = 0;
  for (int j = 0; j < 9 * n; ++j) sum += in[j] * in[i + j];
  *out++ = sum;
  *out++ = normalize((float3)(x, y, m)).x;
  *out++ = (float)((double)x * y + 1 / sqrt((double)m));
})";

/// Runs the first `count` work-items.
Words results(Runner& runner, std::uint64_t count, std::uint64_t n = 7) {
  std::mt19937 random(3);
  Words input(4 * items);
  for (std::uint32_t& word : input)
    word = std::bit_cast<std::uint32_t>(std::uniform_real_distribution(0.1F, 3.F)(random));
  GuardedWords in(input);
  GuardedWords out{Words(count * results_each)};
  runner.run({.global = {count, 1, 1}}, {&out, &in, n, 0U});
  return out.words();
}

class SameBits : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Options, SameBits,
                         testing::Values("", "-cl-mad-enable", "-cl-fast-relaxed-math", "-kl-isa=sse2",
                                         "-cl-fast-relaxed-math -kl-isa=sse2"));

TEST_P(SameBits, WhateverIsSpecialisedAndHoweverWide) {
  const std::string options = GetParam();
  Runner first(source, options);
  const Words expected = results(first, items);
  EXPECT_NEAR(std::bit_cast<float>(expected[0]), 1 / std::sqrt(7.F), 1e-6);

  for (const char* more : {" -kl-no-specialise", " -kl-vector-width=1", " -kl-vector-width=4"}) {
    Runner other(source, options + more);
    EXPECT_EQ(results(other, items), expected) << more;
  }
  Runner reused(source, options);
  results(reused, items, 5);
  EXPECT_EQ(results(reused, items), expected) << "after another launch";
  EXPECT_EQ(results(first, 2), Words(expected.begin(), expected.begin() + 2 * results_each))
      << "with few work-items for each thread";
}

TEST(Conversions, OfConstantsOutOfRangeStillStore) {
  Runner runner(R"(kernel void k(global uint* out) {
    float f = 300;
    out[0] = (uchar)f;
    out[1] = (int)1e12f;
    if ((uint)-1.0f < out[2]) out[2] = 1; else out[2] = 2;
  })");
  GuardedWords out{Words(3, 7)};
  runner.run({.global = {1, 1, 1}}, {&out});
  EXPECT_EQ(out.words(), (Words{255, 0x7fffffff, 1}));
}

TEST(Conversions, AreExactUpToTheEndsOfTheirRange) {
  Runner runner(R"(kernel void k(global uint* out, global const float* in) {
    const size_t i = get_global_id(0);
    out[i] = in[i] < 0 ? (int)in[i] : (uint)in[i];
    out[8 + i] = (ulong)(fabs(in[i]) * 0x1p32f) >> 32;
  })");
  Words input;
  for (const float x : {0.9F, -0.9F, -0x1p31F, 0x1.fffffep30F, 0x1p31F, 0x1.fffffep31F, 7.5F, -7.5F})
    input.push_back(std::bit_cast<std::uint32_t>(x));
  GuardedWords in(input);
  GuardedWords out{Words(16)};
  runner.run({.global = {8, 1, 1}}, {&out, &in});
  EXPECT_EQ(out.words(), (Words{0, 0, 0x80000000, 0x7fffff80, 0x80000000, 0xffffff00, 7, -7U,  //
                                0, 0, 0x80000000, 0x7fffff80, 0x80000000, 0xffffff00, 7, 7}));
}

}  // namespace
}  // namespace kl::cpu
