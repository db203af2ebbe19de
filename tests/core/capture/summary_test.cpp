#include "core/presentation/capture/summary.h"

#include <random>
#include "core/capture/journal/journal.h"
#include "core/capture/recording.h"
#include "core/data/hidden_floats.h"
#include "core/formats/capture_file.h"
#include "core/presentation/capture/timeline.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

class CaptureSummary : public Sandbox {
protected:
  /// A journal of 10,000 commands, one every `period_ns`, of which every tenth was timed.
  Capture steady(Activity activity, std::uint64_t time_ns, std::int64_t period_ns) const {
    std::vector<journal::Span> spans;
    spans.reserve(1000);
    for (std::uint32_t i = 10; i <= 10'000; i += 10) spans.push_back({2, 1, i * period_ns, time_ns, 10, i});
    write("j/instructions.json", journal::encode(journal::Instructions{}));
    write("j/1/notes", journal::encode({1, journal::Subject{.kernel = "once"}}) + "\n" +
                           journal::encode({2, journal::Subject{activity, "k"}}));
    write("j/1/counters",
          bytes_of<journal::Counter>(
              {{1, 1, 0, 1, 1, 1}, {2, 10'000, 1 << 20, 1000, 10'000, 10'000 * time_ns}, {}}));
    write("j/1/spans", bytes_of(spans));
    return read_recording(path("j"), {}).capture;
  }
};

TEST_F(CaptureSummary, SaysWhatBoundsTheProgram) {
  const Capture launches = steady(Activity::kernel, 2000, 10'000);
  EXPECT_DOUBLE_EQ(launches.work.at(0).time_ns, 20e6);
  EXPECT_NEAR(launches.launch_overhead_ns, 80e6, 0.2e6);
  EXPECT_THAT(capture_conclusions(launches).at(1), HasSubstr("bound by launch overhead"));
  EXPECT_THAT(capture_conclusions(steady(Activity::kernel, 9000, 10'000)).at(1), HasSubstr("k alone 100%"));
  EXPECT_THAT(capture_conclusions(steady(Activity::upload, 9000, 10'000)).at(1),
              HasSubstr("bound by copies"));
  // Long pauses are the program's own work.
  EXPECT_EQ(steady(Activity::kernel, 2000, 1'000'000).launch_overhead_ns, 0);
}

TEST_F(CaptureSummary, BuildsSideBySideAreCountedOnce) {
  Capture capture{.wall_ns = 10e6};
  capture.work = {{.name = "k", .count = 1, .time_ns = 1e6},
                  {.activity = Activity::build, .count = 3, .time_ns = 13e6}};
  capture.spans = {{1, 0, 0, 6e6}, {1, 0, 1e6, 1e6}, {1, 0, 2e6, 6e6}, {0, 1, 8e6, 1e6}};
  EXPECT_THAT(capture_conclusions(capture).back(), HasSubstr("running them: 8.00 ms"));
}

TEST_F(CaptureSummary, TheTimelineCountsTheCommandsThatWereNotTimed) {
  const Capture capture = steady(Activity::kernel, 2000, 10'000);
  const std::vector<TimelineRow> rows = timeline(capture, TimelineRows::by_lane, 0, 200e6, 20);
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_NEAR(rows[0].slices.at(4).busy, 0.2, 0.01);
  EXPECT_FALSE(rows[0].slices.at(15).work);
}

TEST_F(CaptureSummary, AReplayComparesLaunchByLaunch) {
  const Capture before = steady(Activity::kernel, 9000, 10'000);
  Capture after = steady(Activity::kernel, 3000, 10'000);
  after.work[0].edited_count = after.work[0].count /= 2;
  after.work[0].time_ns /= 2;
  EXPECT_EQ(replay_table(before, after).rows.at(0).back().text, "3.00× faster");
  EXPECT_THAT(replay_conclusions(before, after),
              ElementsAre(HasSubstr("from 90.0 ms to 15.0 ms"), HasSubstr("differ in their launches")));
}

TEST_F(CaptureSummary, ItsFileIsCheckedWhenRead) {
  Capture capture = steady(Activity::kernel, 2000, 10'000);
  save_capture(capture, path("c.json"));
  EXPECT_EQ(load_capture(path("c.json")).spans.size(), 1000U);
  capture.spans[0].lane = 9;
  save_capture(capture, path("c.json"));
  EXPECT_THAT(error_of([&] { load_capture(path("c.json")); }), HasSubstr("no kernel or lane"));
  EXPECT_THAT(error_of([&] { load_capture(write("c.json", R"({"capture_format": 2})")); }),
              HasSubstr("newer"));
  EXPECT_THAT(error_of([&] { load_capture(write("c.json", "[]")); }), HasSubstr("not a capture"));
}

TEST(HiddenFloats, AreToldFromPixelsAndIntegers) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<float> floats(512);
  std::vector<double> doubles(512);
  std::vector<int> integers(512);
  std::vector<std::uint8_t> dark(2048);
  std::ranges::generate(floats, [&] { return std::normal_distribution<float>()(random); });
  std::ranges::generate(doubles, [&] { return std::normal_distribution<double>()(random); });
  std::ranges::generate(integers, [&] { return random() % 100'000; });
  std::ranges::generate(dark, [&] { return 55 + random() % 20; });
  EXPECT_EQ(hidden_floats(bytes_of(floats)), Scalar::f32);
  EXPECT_EQ(hidden_floats(bytes_of(doubles)), Scalar::f64);
  EXPECT_EQ(hidden_floats(bytes_of(integers)), std::nullopt);
  EXPECT_EQ(hidden_floats(bytes_of(dark)), std::nullopt);
}

}  // namespace
}  // namespace kl::test
