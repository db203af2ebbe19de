#include "cpu-backend/compiler/jit/contest.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "cpu-backend/compiler/jit/heat.h"
#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

struct Outcome {
  std::size_t winner = 0;
  std::vector<unsigned> launches;
};

/// Each launch takes its entrant's time, times `work` of the launch's number.
Outcome hold(const std::vector<double>& speeds, const std::function<double(unsigned)>& work) {
  Contest contest(speeds.size());
  Outcome outcome{.launches = std::vector<unsigned>(speeds.size())};
  for (unsigned launch = 0;;) {
    std::vector<double> times;
    for (const std::size_t entrant : contest.round()) {
      times.push_back(speeds[entrant] * work(launch++));
      ++outcome.launches[entrant];
    }
    if (const auto winner = contest.finish_round(times)) return {*winner, outcome.launches};
  }
}

TEST(Contest, EndsSoonWhenLaunchesAreAlike) {
  const auto same = [](unsigned) { return 1; };
  const Outcome outcome = hold({10, 40, 8, 5}, same);
  EXPECT_EQ(outcome.winner, 3);
  EXPECT_THAT(outcome.launches, testing::ElementsAre(3, 2, 3, 3));
  EXPECT_EQ(hold({10, 9.7}, same).winner, 0) << "a small lead may be noise";
}

TEST(Contest, IsNotMisledByLaunchesThatAlternateOrShrink) {
  EXPECT_EQ(hold({10, 13}, [](unsigned launch) { return launch % 2 == 0 ? 2 : 1; }).winner, 0);
  EXPECT_EQ(hold({10, 13}, [](unsigned launch) { return 1000 / (launch + 1.0); }).winner, 0);
}

TEST(Contest, FindsTheFasterWhenAFewLaunchesDoMostOfTheWork) {
  const auto levels = [](unsigned launch) { return 1 << launch % 7; };
  EXPECT_EQ(hold({10, 5, 12}, levels).winner, 1);
  EXPECT_EQ(hold({10, 15, 12}, levels).winner, 0);
}

TEST(Contest, IsNotMisledByAStall) {
  for (unsigned stalled = 0; stalled < 6; ++stalled) {
    const auto work = [&](unsigned launch) { return launch == stalled ? 20 : 1; };
    EXPECT_EQ(hold({10, 8}, work).winner, 1) << stalled;
    EXPECT_EQ(hold({10, 11}, work).winner, 0) << stalled;
  }
}

TEST(Contest, AStallDoesNotKeepASlowRivalIn) {
  const auto work = [](unsigned launch) { return launch == 0 ? 3 : 1; };
  EXPECT_EQ(hold({10, 16}, work).launches[1], 4);
}

TEST(Contest, SharedLaunchesCountByTheirTime) {
  const auto winner = [](const std::vector<double>& light, const std::vector<double>& heavy) {
    Contest contest(2, /*shares_launches=*/true);
    for (unsigned round = 0;; ++round) {
      std::vector<double> times;
      for (const std::size_t entrant : contest.round())
        times.push_back((round % 3 == 0 ? light : heavy)[entrant]);
      if (const auto won = contest.finish_round(times)) return *won;
    }
  };
  EXPECT_EQ(winner({5, 1}, {100, 130}), 0);
  EXPECT_EQ(winner({1, 1.4}, {100, 70}), 1);
}

class Chase : public testing::Test {
protected:
  /// Far longer than any compilation.
  static constexpr std::uint64_t hour = 3'600'000'000'000;

  PreparedLaunch run(std::uint32_t count) {
    std::vector<std::uint32_t> links(count);
    for (std::uint32_t i = 0; i < count; ++i) links[i] = i * 5 / 6;
    GuardedWords next(links);
    GuardedWords out{std::vector<std::uint32_t>(count)};
    PreparedLaunch launch = runner.run({.global = {count, 1, 1}}, {&out, &next});
    outputs.insert(out.words());
    return launch;
  }

  Runner runner{R"(kernel void k(global float* out, global const uint* next) {
    float sum = 0;
    for (uint at = get_global_id(0); at % 7 != 0; at = next[at]) sum = sum * 0.9f + rsqrt(at + 0.5f);
    out[get_global_id(0)] = sum;
  })",
                __builtin_cpu_supports("x86-64-v3") ? "-kl-isa=avx2" : ""};
  std::set<std::vector<std::uint32_t>> outputs;
};

TEST_F(Chase, EntrantsTakeTurnsAtSmallLaunchesAndTheFastestStays) {
  std::set<PreparedLaunch::Entry> entries;
  PreparedLaunch::Entry favourite = nullptr;
  PreparedLaunch launch;
  for (int i = 0; i < 60; ++i) {
    launch = run(1024);
    if (entries.insert(launch.entry).second && entries.size() == 2) favourite = launch.entry;
    if (launch.clock) *launch.clock += launch.entry == favourite ? hour : 2 * hour;
    if (i < 2) {
      EXPECT_EQ(runner.code().is_contested(), i == 1);
    }
  }
  EXPECT_FALSE(runner.code().is_contested());
  EXPECT_GE(entries.size(), 2);
  EXPECT_EQ(outputs.size(), 1);
  EXPECT_EQ(launch.entry, favourite);
  EXPECT_EQ(launch.clock, nullptr) << "nothing is left to measure";
}

TEST_F(Chase, EntrantsShareLargeLaunchesAndGiveTheSameBits) {
  unsigned shared = 0;
  for (PreparedLaunch launch; (launch = run(50'001)).clock || launch.dealer;) {
    if (launch.clock) *launch.clock += hour;
    if (launch.dealer) ++shared;
  }
  EXPECT_GE(shared, 2);
  EXPECT_EQ(outputs.size(), 1);
}

TEST_F(Chase, ALongLaunchOfATossUpIsSharedFromTheStart) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "no core is idle";
  if (!__builtin_cpu_supports("x86-64-v3")) GTEST_SKIP() << "it is a toss-up by the costs of AVX2";
  EXPECT_NE(run(200'000).dealer, nullptr);
  while (runner.code().is_contested()) run(200'000);
  EXPECT_EQ(outputs.size(), 1);
}

TEST(Heat, GivesTheRestOfALongLaunchToTheFastest) {
  static std::array<std::uint64_t, 2> tasks;
  tasks = {};
  Heat heat(/*length_ns=*/0);
  heat.add(
      [](const std::byte*, const LaunchGeometry*, std::byte*, std::uint64_t first, std::uint64_t last) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        tasks[0] += last - first;
      },
      nullptr);
  heat.add([](const std::byte*, const LaunchGeometry*, std::byte*, std::uint64_t first,
              std::uint64_t last) { tasks[1] += last - first; },
           nullptr);
  const PreparedLaunch launch{.task_count = 10'000, .dealer = &heat};
  launch.run(nullptr, nullptr, 0, launch.task_count);
  EXPECT_EQ(tasks[0] + tasks[1], launch.task_count);
  EXPECT_LT(tasks[0], launch.task_count / 8);
  EXPECT_THAT(heat.times(), testing::SizeIs(2));
}

TEST(Contest, DropsAFarSlowerRivalAtOnceOnlyIfLaunchesAreAlike) {
  const auto first_verdict = [](double usual_time) {
    Contest contest(2, /*shares_launches=*/false, usual_time);
    return contest.finish_round(std::array{10.0, 50.0});
  };
  EXPECT_EQ(first_verdict(11), 0);
  EXPECT_EQ(first_verdict(60), std::nullopt);
}

TEST(Contest, HasStrandsForAChaseAndTheyGiveTheSameBits) {
  Runner runner(R"(kernel void k(global uint* out, global const uint* next) {
    uint at = get_global_id(0), sum = 0;
    for (; at % 7 != 0; at = next[at]) sum = sum * 3 + at;
    out[get_global_id(0)] = sum;
  })");
  std::vector<std::uint32_t> links(1024);
  for (std::uint32_t i = 0; i < links.size(); ++i) links[i] = i * 5 / 6;
  GuardedWords next(links);
  std::set<std::vector<std::uint32_t>> outputs;
  bool has_had_strands = false;
  for (int i = 0; i < 30; ++i) {
    GuardedWords out{std::vector<std::uint32_t>(links.size())};
    const PreparedLaunch launch = runner.run({.global = {links.size(), 1, 1}}, {&out, &next});
    if (launch.clock) *launch.clock += 3'600'000'000'000;
    outputs.insert(out.words());
    for (const Remark& remark : runner.code().explain().remarks)
      has_had_strands |= remark.text.starts_with("4 work-items take turns");
  }
  EXPECT_TRUE(has_had_strands);
  EXPECT_EQ(outputs.size(), 1);
}

TEST(Contest, IsNotHeldForCodeThatCountsOnLockStep) {
  Runner runner(R"(kernel void k(global uint* out) {
    volatile local uint sums[96];
    int i = get_local_id(0);
    sums[i] = out[out[get_global_id(0)]];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 8) sums[i] += sums[i + 4];
    out[get_global_id(0)] = sums[i];
  })");
  GuardedWords out{std::vector<std::uint32_t>(4096)};
  EXPECT_EQ(runner.run({.global = {4096, 1, 1}, .local = {64, 1, 1}}, {&out}).clock, nullptr);
}

}  // namespace
}  // namespace kl::cpu
