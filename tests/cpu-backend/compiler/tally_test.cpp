#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Tallies, AddToWhatTheBuffersHeld) {
  Runner runner(
      R"(kernel void k(global uint* bins, global int* least, global uint* stock, global uint* tickets) {
    int i = get_global_id(0);
    atomic_inc(&bins[i % 3]);
    atomic_min(least, 100 - i);
    atomic_sub(stock, 3);
    atomic_inc(stock);
    if (atomic_inc(tickets) == 8999) atomic_inc(&bins[3]);
  })");
  GuardedWords bins{{1, 2, 3, 4}};
  GuardedWords least{{5, 7}};
  GuardedWords stock{{20000}};
  GuardedWords tickets{{0}};
  runner.run({.global = {9000, 1, 1}}, {&bins, &least, &stock, &tickets});
  EXPECT_THAT(bins.words(), ElementsAre(3001, 3002, 3003, 5));
  EXPECT_THAT(least.words(), ElementsAre(-8899U, 7));
  EXPECT_THAT(stock.words(), ElementsAre(2000));
  EXPECT_THAT(tickets.words(), ElementsAre(9000));
  EXPECT_THAT(runner.remarks(), HasSubstr("3 schedule: each thread keeps its own tally"));
  EXPECT_THAT(runner.remarks(), HasSubstr("5 schedule: each thread keeps its own tally"));
}

TEST(Tallies, OfFloatsReachEveryElementOfAnyLength) {
  Runner runner(R"(kernel void k(volatile global uint* sums) {
    int i = get_global_id(0) % 43;
    for (uint seen; seen = sums[i], atomic_cmpxchg(sums + i, seen, as_uint(as_float(seen) + i)) != seen;) {}
  })");
  GuardedWords sums{std::vector(48, std::bit_cast<std::uint32_t>(0.5F))};
  sums.expose(0, 43);
  EXPECT_TRUE(runner.run({.global = {4300, 1, 1}}, {&sums}).has_tallies);
  for (unsigned i = 0; i < 48; ++i)
    EXPECT_EQ(std::bit_cast<float>(sums.words()[i]), i < 43 ? 0.5F + 100.0F * i : 0.5F);
}

TEST(Tallies, LeaveAnUpdateOutsideTheBufferWhereItWasAimed) {
  Runner runner(R"(kernel void k(global uint* bins) {
    int i = get_global_id(0);
    atomic_inc(&bins[i == 5000 ? -1 : i == 6000 ? 4 : i == 7000 ? 9000 : i % 4]);
  })");
  GuardedWords memory{std::vector<std::uint32_t>(9004 + 4)};
  memory.expose(4, 4);
  runner.run({.global = {8000, 1, 1}}, {&memory});
  std::vector<std::uint32_t> expected{0, 0, 0, 1, 1997, 2000, 2000, 2000, 1};
  expected.resize(memory.words().size());
  expected[4 + 9000] = 1;
  EXPECT_EQ(memory.words(), expected);
  EXPECT_THAT(runner.remarks(), HasSubstr("its own tally"));
}

TEST(Tallies, CountARecordOnceThatReachesOverEitherEnd) {
  Runner runner(R"(kernel void k(global uint* bins) {
    global uint* record = bins + (int)(get_global_id(0) % 8) - 2;
    atomic_add(record + 2, 100);
    atomic_add(record, 1);
    atomic_add(record + 1, 10);
  })");
  GuardedWords memory{std::vector<std::uint32_t>(10)};
  memory.expose(2, 6);
  EXPECT_TRUE(runner.run({.global = {8000, 1, 1}}, {&memory}).has_tallies);
  std::vector<std::uint32_t> expected(10, 111'000);
  expected[0] = 1'000;
  expected[1] = 11'000;
  expected[8] = 110'000;
  expected[9] = 100'000;
  EXPECT_EQ(memory.words(), expected);
}

TEST(Tallies, CountOnceWhereALaunchKeepsOnlyOneOfTwo) {
  Runner runner(R"(kernel void k(global uint* small, global uint* large) {
    atomic_inc(small);
    atomic_inc(&large[1 + get_global_id(0)]);
  })");
  constexpr std::uint64_t items = 4000;
  GuardedWords small{{0}};
  GuardedWords large{std::vector<std::uint32_t>(100 * items)};
  EXPECT_TRUE(runner.run({.global = {items, 1, 1}}, {&small, &large}).has_tallies);
  EXPECT_THAT(small.words(), ElementsAre(items));
  std::vector<std::uint32_t> expected(100 * items);
  std::fill_n(expected.begin() + 1, items, 1);
  EXPECT_EQ(large.words(), expected);
}

TEST(Tallies, SumFloatsWhetherOrNotTheLaunchRepaysThem) {
  Runner runner(R"(kernel void k(volatile global uint* grid, uint cells) {
    volatile global uint* cell = grid + get_global_id(0) * 7 % cells;
    uint old, seen = *cell;
    do {
      old = seen;
      seen = atomic_cmpxchg(cell, old, as_uint(as_float(old) + 0.25f));
    } while (seen != old);
  })");
  constexpr std::uint64_t cells = 20000;
  constexpr auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  GuardedWords grid{std::vector<std::uint32_t>(cells, bits(1))};
  EXPECT_TRUE(runner.run({.global = {2 * cells, 1, 1}}, {&grid, cells}).has_tallies);
  std::vector<std::uint32_t> expected(cells, bits(1.5));
  EXPECT_EQ(grid.words(), expected);
  EXPECT_FALSE(runner.run({.global = {100, 1, 1}}, {&grid, cells}).has_tallies);
  for (std::size_t i = 0; i < 100; ++i) expected[7 * i] = bits(1.75);
  EXPECT_EQ(grid.words(), expected);
}

}  // namespace
}  // namespace kl::cpu
