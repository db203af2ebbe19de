#include "cpu-backend/runtime/stream.h"

#include <gtest/gtest.h>

#include <future>
#include <numeric>
#include <random>
#include <thread>

// The commands here share plain variables, so ThreadSanitizer sees any order that a stream fails to keep.
namespace kl::cpu {
namespace {

class Call final : public Command {
public:
  Call(Stream& stream, bool brief, std::function<void()> work)
      : Command(&stream), brief_(brief), work_(std::move(work)) {}

private:
  void execute() override { work_(); }
  void drop_resources() override { work_ = nullptr; }
  bool may_be_brief() const override { return brief_; }

  bool brief_;
  std::function<void()> work_;
};

Ref<Command> submit(Stream& stream, std::function<void()> work, Command* prerequisite = nullptr,
                    bool brief = true) {
  Ref<Command> command = makeIntrusiveRefCnt<Call>(stream, brief, std::move(work));
  if (prerequisite) command->order.prerequisites.emplace_back(prerequisite);
  command->is_timed = true;
  stream.submit(*command);
  return command;
}

TEST(Stream, KeepsEachThreadsOrderWhoeverRunsTheCommands) {
  constexpr int threads = 4, commands = 500;
  const auto stream = makeIntrusiveRefCnt<Stream>();
  std::array<std::vector<int>, threads> logs;
  int total = 0;
  const auto feed = [&](int thread) {
    std::mt19937 random(thread);
    for (int i = 0; i < commands; ++i) {
      const auto work = [&, thread, i] {
        logs.at(thread).push_back(i);
        ++total;
      };
      const Ref<Command> command = submit(*stream, work, nullptr, random() % 4 != 0);
      if (random() % 10 == 0) stream->flush();
      if (random() % 20 != 0) continue;
      command->wait();
      EXPECT_EQ(logs.at(thread).size(), i + 1);
      EXPECT_LE(command->times().started, command->times().ended);
    }
    stream->finish();
  };
  {
    std::array<std::jthread, threads> feeders;
    for (int thread = 0; thread < threads; ++thread) feeders.at(thread) = std::jthread(feed, thread);
  }
  std::vector<int> expected(commands);
  std::iota(expected.begin(), expected.end(), 0);
  for (const auto& log : logs) EXPECT_EQ(log, expected);
  EXPECT_EQ(total, threads * commands);
}

TEST(Stream, FollowsAChainAcrossStreamsWhileNobodyWaits) {
  constexpr int links = 300;
  const std::array streams = {makeIntrusiveRefCnt<Stream>(), makeIntrusiveRefCnt<Stream>(),
                              makeIntrusiveRefCnt<Stream>()};
  const auto gate = makeIntrusiveRefCnt<Command>(nullptr);
  Ref<Command> last = gate;
  int reached = 0;
  for (int i = 0; i < links; ++i)
    last = submit(*streams.at(i % streams.size()), [&, i] { reached += reached == i; }, last.get());
  const auto outcome = std::make_shared<std::promise<int>>();
  std::future<int> status = outcome->get_future();
  last->when(Command::complete, [outcome](int final_status) { outcome->set_value(final_status); });
  last->flush();
  gate->conclude(Command::complete);
  EXPECT_EQ(status.get(), Command::complete);
  EXPECT_EQ(reached, links);
}

TEST(Stream, FailsWhatWaitsForAFailure) {
  const auto stream = makeIntrusiveRefCnt<Stream>();
  const auto gate = makeIntrusiveRefCnt<Command>(nullptr);
  bool ran = false;
  const Ref<Command> command = submit(*stream, [&] { ran = true; }, gate.get());
  const std::jthread other([&] { gate->conclude(Command::out_of_resources); });
  command->wait();
  EXPECT_EQ(command->status(), Command::prerequisite_failed);
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace kl::cpu
