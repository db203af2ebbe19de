#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <set>

#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::uint32_t>;

NdRange line(std::uint64_t global, std::uint64_t local = 1) {
  return {.global = {global, 1, 1}, .local = {local, 1, 1}};
}

class Build : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Options, Build, testing::Values("", "-cl-opt-disable"),
                         [](const auto& info) { return info.index ? "plain" : "optimised"; });

TEST_P(Build, IdsFollowTheRange) {
  Runner runner(R"(kernel void k(global uint* out) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    out[y * get_global_size(0) + x] = get_global_id(0) % 10 + 10 * get_local_id(0) + 100 * get_group_id(1) +
        1000 * get_num_groups(0) + 10000 * get_work_dim() + 100000 * get_local_size(7) + (get_global_id(1) >> 13);
  })",
                GetParam());
  GuardedWords out{Words(12)};
  runner.run({.dimensions = 2, .global = {6, 2, 1}, .local = {3, 1, 1}, .offset = {2, 1ULL << 33, 0}},
             {&out});
  const std::uint32_t base = 122000 + (1 << 20);
  Words expected;
  for (const std::uint32_t row : {0, 100})
    for (const std::uint32_t column : {2, 13, 24, 5, 16, 27}) expected.push_back(base + row + column);
  EXPECT_EQ(out.words(), expected);
}

TEST_P(Build, WorkItemsThatReturnedMissLaterBarriers) {
  Runner runner(R"(kernel void k(global uint* out, local uint* shared, int n) {
    int i = get_local_id(0);
    if (i >= n) return;
    shared[i] = i * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[n - 1 - i];
  })",
                GetParam());
  GuardedWords out{Words(5)};
  runner.run(line(16, 16), {&out, 20U, 5U});
  EXPECT_THAT(out.words(), ElementsAre(16, 9, 4, 1, 0));
}

TEST_P(Build, DivisionNeverTraps) {
  Runner runner(R"(kernel void k(global int* out, global int* in, int zero) {
    int i = get_global_id(0);
    out[i] = in[i] / zero + INT_MIN / in[i] + (long)i % in[i];
    out[4 + i] = 12 / in[i];
  })",
                GetParam());
  GuardedWords in{{0, 0xffffffff, 4, 0xfffffffb}};
  GuardedWords out{Words(8)};
  runner.run(line(4), {&out, &in, 0U});
  const Words result = out.words();
  EXPECT_THAT(Words(result.begin() + 5, result.end()), ElementsAre(-12U, 3, -2U));
}

TEST_P(Build, VariablesAreAlignedAsDeclared) {
  Runner runner(R"(typedef struct { char c; } __attribute__((aligned(512))) Page;
  kernel void k(global ulong* out, local char* before, local Page* given) {
    local char a[3] __attribute__((aligned(256))), b[3] __attribute__((aligned(4096)));
    char c[3], d[3] __attribute__((aligned(1024)));
    vstore8((ulong8)((ulong)a, (ulong)b, (ulong)d, (ulong)given, (ulong)c, (ulong)before, 0, 0), get_global_id(0), out);
  })",
                GetParam());
  constexpr std::size_t items = 16;
  constexpr std::size_t words_each = 16;
  GuardedWords out{Words(items * words_each)};
  runner.run(line(items, items), {&out, 3U, 512U});
  const Words addresses = out.words();
  for (std::size_t at = 0; at < addresses.size(); at += words_each)
    EXPECT_THAT((Words{addresses[at] % 256, addresses[at + 2] % 4096, addresses[at + 4] % 1024,
                       addresses[at + 6] % 512}),
                ElementsAre(0, 0, 0, 0));
}

TEST(Roots, InverseIsRightAtTheEdgesInEveryBuild) {
  const auto bits = [](float x) { return std::bit_cast<std::uint32_t>(x); };
  for (const char* options : {"", "-cl-opt-disable", "-kl-isa=sse2", "-kl-vector-width=1"}) {
    Runner runner(R"(kernel void k(global float* a, global float* b) {
      size_t i = get_global_id(0);
      a[i] = rsqrt(a[i]), b[i] = 1 / sqrt(b[i]);
    })",
                  options);
    const Words in{bits(0), bits(-0.F), bits(INFINITY), bits(0x1p-140F), bits(0x1p126F), bits(4)};
    GuardedWords a{in}, b{in};
    runner.run(line(in.size()), {&a, &b});
    const Words expected{bits(INFINITY), bits(-INFINITY), bits(0), bits(0x1p70F), bits(0x1p-63F), bits(0.5F)};
    EXPECT_EQ(a.words(), expected) << options;
    EXPECT_EQ(b.words(), expected) << options;
  }
}

constexpr const char* add_source = R"(kernel void k(global uint* out, global const uint* in, uint n) {
  size_t i = get_global_id(0);
  out[i] = n;
  out[i] += in[i];
})";

TEST(Versions, AChangingArgumentIsCompiledForOnlyTwice) {
  Runner runner(add_source);
  GuardedWords in{Words(64, 1)};
  GuardedWords out{Words(64)};
  std::set<std::shared_ptr<const void>> versions;
  for (std::uint32_t n = 0; n < 20; ++n) {
    versions.insert(runner.run(line(64), {&out, &in, n}).code);
    EXPECT_EQ(out.words(), Words(64, n + 1));
  }
  EXPECT_EQ(versions.size(), 2);
}

TEST(Versions, AStructGivesUpOnlyTheMembersThatChange) {
  Runner runner(R"(typedef struct { int width, step; } Shape;
    kernel void k(global uint* out, Shape shape) { out[get_global_id(0)] = get_global_id(0) / shape.width + shape.step; })",
                "-kl-check");
  std::set<PreparedLaunch::Entry> entries;
  const auto last_word = [&](std::uint32_t width, std::uint32_t step) {
    GuardedWords out{Words(1000)};
    entries.insert(runner.run(line(1000, 1), {&out, llvm::Make_64(step, width)}).entry);
    return out.words().back();
  };
  for (std::uint32_t step = 0; step < 6; ++step) EXPECT_EQ(last_word(100, step), 9 + step);
  EXPECT_EQ(entries.size(), 2);
  EXPECT_THAT(runner.code().explain().specialised, testing::Contains("shape: its integers"));
  EXPECT_EQ(last_word(30, 0), 33);
}

TEST(Versions, AVectorOrALongMemberIsKnownUntilEitherHalfChanges) {
  for (const auto* declaration :
       {"typedef uint2 Pair;\n#define SUM p.x + p.y\n",
        "typedef struct { ulong sizes[1]; } Pair;\n#define SUM p.sizes[0] + (p.sizes[0] >> 32)\n"}) {
    Runner runner(std::string(declaration) + "kernel void k(global uint* out, Pair p) { out[0] = SUM; }",
                  "-kl-check");
    const auto sum = [&](std::uint32_t low, std::uint32_t high) {
      GuardedWords out{Words(1)};
      runner.run(line(1), {&out, llvm::Make_64(high, low)});
      return out.words().front();
    };
    EXPECT_EQ(sum(1000, 234), 1234);
    EXPECT_THAT(runner.code().explain().ir, testing::HasSubstr("store i32 1234"));
    EXPECT_EQ(sum(1000, 5), 1005);
    EXPECT_EQ(sum(7, 5), 12);
  }
}

TEST(Versions, ChangingSizesAreBoundedToo) {
  Runner runner(add_source);
  GuardedWords in{Words(200, 1)};
  std::set<std::shared_ptr<const void>> versions;
  for (std::uint64_t size = 128; size > 0; --size) {
    GuardedWords out{Words(size)};
    versions.insert(runner.run(line(size, size), {&out, &in, 4U}).code);
    EXPECT_EQ(out.words(), Words(size, 5));
  }
  EXPECT_EQ(versions.size(), 3) << "the first size, any size, and a few work-items";
}

TEST(Versions, BuffersThatComeToOverlapGetTheirOwn) {
  Runner runner(add_source);
  GuardedWords in{Words(64, 1)};
  GuardedWords out{Words(64)};
  runner.run(line(64), {&out, &in, 4U});
  EXPECT_THAT(runner.code().explain().specialised, Contains("buffers do not overlap"));
  runner.run(line(64), {&out, &out, 4U});
  EXPECT_EQ(out.words(), Words(64, 8));
  EXPECT_THAT(runner.code().explain().specialised, Not(Contains("buffers do not overlap")));
}

TEST(Versions, WithoutFactsLanesStillFollowTheIdInUse) {
  Runner runner(add_source, "-kl-no-specialise");
  GuardedWords out{Words(64)};
  runner.run(line(64), {&out, &out, 4U});
  EXPECT_THAT(runner.remarks(), HasSubstr("along dimension 0"));
}

TEST(Explanation, HasSourceLinesAndFacts) {
  Runner runner(add_source, "-kl-vector-width=4");
  GuardedWords in{Words(64)};
  GuardedWords out{Words(64)};
  runner.run(line(64), {&out, &in, 4U});
  const Explanation explanation = runner.code().explain();
  EXPECT_THAT(explanation.ir, HasSubstr("<4 x i32>"));
  EXPECT_THAT(explanation.assembly, testing::ContainsRegex("\\.loc\t[0-9]+ 4 "));
  EXPECT_THAT(explanation.specialised, Contains("n = 4"));
  EXPECT_THAT(runner.remarks(), HasSubstr("4 vectorised: vectorised 4 work-items wide"));
}

}  // namespace
}  // namespace kl::cpu
