#include "cpu-backend/runtime/thread_team.h"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <random>
#include <thread>
#include <vector>

#include "cpu-backend/runtime/work_shares.h"

namespace kl::cpu {
namespace {

TEST(WorkShares, DealsEveryTaskOnceInAnyOrderOfClaims) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::uint64_t first = random() % 10;
    const unsigned members = 1 + random() % 20;
    std::vector<int> runs(random() % 2000);
    WorkShares shares({first, first + runs.size()}, members, random() % 100);
    while (const auto tasks = shares.claim(random() % members)) {
      for (std::uint64_t task = tasks->first; task < tasks->last; ++task) ++runs.at(task - first);
    }
    ASSERT_EQ(runs, std::vector<int>(runs.size(), 1));
  }
}

TEST(WorkShares, KeepsRunsContiguousAndLeavesMostToSteal) {
  constexpr std::uint64_t count = std::uint64_t{1} << 40;
  WorkShares shares({0, count}, 2, 1);
  const TaskRange stuck = *shares.claim(0);
  EXPECT_LE(stuck.last, count / 32);
  std::uint64_t done = 0;
  int jumps = 0;
  std::uint64_t next = count / 2;
  while (const auto tasks = shares.claim(1)) {
    done += tasks->last - tasks->first;
    jumps += tasks->first != next ? 1 : 0;
    next = tasks->last;
  }
  EXPECT_EQ(done, count - stuck.last);
  EXPECT_LE(jumps, 30);
}

TEST(ThreadTeam, RunsEveryTaskOnceForConcurrentCallers) {
  ThreadTeam team(Arena::available_threads());
  const auto call = [&] {
    for (const double task_ns : {0.0, 0.01, 30.0, 1e9}) {
      for (const std::size_t count : {0, 1, 2, 7, 10'000}) {
        std::vector<int> runs(count);
        team.run({.task_count = count, .task_ns = task_ns}, [&](std::uint64_t first, std::uint64_t last) {
          for (; first < last; ++first) ++std::atomic_ref(runs.at(first));
        });
        EXPECT_EQ(runs, std::vector<int>(count, 1));
      }
    }
  };
  const std::jthread other(call);
  call();
}

TEST(ThreadTeam, HonoursALimitOfOneThread) {
  ThreadTeam team(Arena::available_threads());
  const auto caller = std::this_thread::get_id();
  team.run({.task_count = 100, .max_threads = 1}, [&](std::uint64_t first, std::uint64_t last) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(last - first, 100);
  });
}

TEST(ThreadTeam, SharesAJobThatIsLongerThanExpected) {
  if (Arena::available_threads() < 2) GTEST_SKIP() << "there is one processor";
  ThreadTeam team(2);
  const auto caller = std::this_thread::get_id();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  std::atomic<bool> helped = false;
  const double task_ns = team.run({.task_count = 16, .task_ns = 1}, [&](std::uint64_t first, std::uint64_t) {
    if (std::this_thread::get_id() != caller) helped = true;
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } while (first > 0 && !helped && std::chrono::steady_clock::now() < deadline);
  });
  EXPECT_TRUE(helped);
  EXPECT_GT(task_ns, 10'000);
}

TEST(ThreadTeam, PassesAnExceptionToTheCaller) {
  ThreadTeam team(Arena::available_threads());
  const auto fail_at_end = [](std::uint64_t, std::uint64_t last) {
    if (last == 100) throw std::bad_alloc();
  };
  EXPECT_THROW(team.run({.task_count = 100}, fail_at_end), std::bad_alloc);
}

TEST(ThreadTeam, LeavesAfterEachThreadsLastTask) {
  ThreadTeam team(4);
  thread_local std::uint64_t own = 0;
  for (const double task_ns : {0.0, 1.0, 1e6}) {
    for (const std::uint64_t count : {1, 3, 5000}) {
      std::atomic<std::uint64_t> total = 0;
      const auto leave = [&] { total += std::exchange(own, 0); };
      team.run({.task_count = count, .task_ns = task_ns, .leave = leave},
               [](std::uint64_t first, std::uint64_t last) { own += last - first; });
      EXPECT_EQ(total, count);
    }
  }
}

}  // namespace
}  // namespace kl::cpu
