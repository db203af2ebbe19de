#include "core/presentation/sentences/conclusions.h"

#include <gmock/gmock.h>

#include "core/analysis/sweeps.h"
#include "core/presentation/charts/charts.h"
#include "core/presentation/sentences/change_sentences.h"
#include "tests/core/analysis/made_up.h"

namespace kl {
namespace {

using test::MadeUp;
using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr double exact = 1e-9;

Conclusions conclusions_of(const MadeUp& run) {
  return conclude(Analysis(run.results), "demo");
}

Chart first_chart(const MadeUp& run) {
  const Analysis analysis(run.results);
  return make_chart(analysis, suitable_charts(analysis, "demo").at(0));
}

TEST(Conclusions, NameTheFastestDeviceAtTheLargestProblem) {
  MadeUp run;
  run.add("builtin", 50, {.problem = {{"n", 1}}});
  run.add("pocl", 10, {.problem = {{"n", 1}}});
  run.add("builtin", 1000, {.problem = {{"n", 9}}, .flops = 5000}, exact);
  run.add("pocl", 3000, {.problem = {{"n", 9}}}, exact);
  const Conclusions found = conclusions_of(run);
  EXPECT_THAT(found.sentences[0], AllOf(StartsWith("At n=9, builtin is fastest: 1.00 µs"),
                                        HasSubstr("5.00 GFLOP/s"), HasSubstr("3.00× faster than pocl")));
  EXPECT_THAT(found.warnings, IsEmpty());
  EXPECT_EQ(first_chart(run).key.categories, (std::vector<std::string>{"builtin", "pocl"}));
}

TEST(Conclusions, AdmitATieFailuresAndUncheckedCells) {
  MadeUp run;
  run.add("builtin", 100).check.against = Reference::none;
  run.add("pocl", 101);
  run.add("nvidia", 1).status = Status::wrong;
  const Conclusions found = conclusions_of(run);
  EXPECT_THAT(found.sentences[0], HasSubstr("no clear winner between builtin and pocl"));
  EXPECT_THAT(found.warnings, AllOf(Contains(HasSubstr("1 wrong on nvidia")),
                                    Contains(HasSubstr("1 of 3 cells are unchecked"))));
}

TEST(Conclusions, WarnOfNoise) {
  MadeUp run;
  run.add("builtin", 100, {}, 1);
  EXPECT_THAT(conclusions_of(run).warnings, Contains(HasSubstr("on builtin are uncertain")));
}

TEST(Conclusions, CompareWithNativeCodeLikeForLike) {
  MadeUp run("native");
  run.add("builtin", 100, {.threads = 4}, exact);
  run.add("g++", 200, {.variant = "openmp", .flags = "-O3", .threading = Threading::openmp, .threads = 4},
          exact);
  run.add("g++", 50, {.variant = "openmp", .flags = "-Ofast", .threading = Threading::openmp, .threads = 4});
  const Conclusions found = conclusions_of(run);
  EXPECT_THAT(found.sentences[0],
              StartsWith("Without fast maths, builtin is 2.00× faster than the best native code"));
  EXPECT_THAT(found.warnings, Contains("Unfair: openmp by g++ uses fast maths and builtin does not."));
}

TEST(Conclusions, WarnOfAnUnoptimisedSerialBaseline) {
  MadeUp run("native");
  run.add("builtin", 100, {.threads = 4});
  run.add("g++", 900, {.variant = "serial", .flags = "-O0", .threading = Threading::serial, .threads = 1});
  EXPECT_THAT(conclusions_of(run).warnings, AllOf(Contains(HasSubstr("builtin has optimisation on")),
                                                  Contains(HasSubstr("thread counts differ"))));
}

TEST(Conclusions, SayWhatAFlagDoesToSpeedErrorAndCode) {
  MadeUp run("flags");
  const auto error = [](double size) {
    return Check{.buffers = {{.max_absolute = size, .max_relative = size, .max_ulp = size * 8}}};
  };
  run.add("builtin", 100, {.build = test::code("a"), .check = error(0.125)}, exact);
  run.add("builtin", 50, {.flags = "-cl-fast-relaxed-math", .build = test::code("b"), .check = error(2)},
          exact);
  run.add("pocl", 300, {.build = test::code("c")});
  run.add("pocl", 300, {.flags = "-cl-fast-relaxed-math", .build = test::code("c")});
  EXPECT_THAT(conclusions_of(run).sentences[0],
              AllOf(HasSubstr("on builtin, 2.00× faster"), HasSubstr("on pocl, identical code"),
                    HasSubstr("1 to 16 ulp")));
  EXPECT_NEAR(first_chart(run).series.at(0).points.at(0).value, 2, 1e-6);
}

TEST(Conclusions, GiveSpeedUpAndEfficiency) {
  MadeUp run("scaling");
  for (const auto& [units, time] : {std::pair(1, 1200), std::pair(2, 600), std::pair(4, 400)})
    run.add("builtin", time, {.compute_units = units}, exact);
  EXPECT_EQ(conclusions_of(run).sentences[0],
            "On 4 cores instead of 1, plain on builtin is 3.00× faster (3.00–3.00): 75% efficiency.");
  EXPECT_EQ(first_chart(run).kind, ChartKind::scaling);
}

TEST(Conclusions, GiveTheLengthBelowWhichOverheadDominates) {
  MadeUp run("launch-cost");
  run.add("nvidia", 2000).launch_costs = {
      .round_trip_ns = 9000, .started_to_ended_ns = 2000, .rates = {{1, 1, 1e5}, {64, 2, 4e5}}};
  EXPECT_THAT(conclusions_of(run).sentences[0],
              AllOf(HasSubstr("shorter than 7.00 µs"),
                    HasSubstr("400,000 launches a second, in batches of 64 on 2 queues")));
  EXPECT_EQ(first_chart(run).form, ChartForm::stacked_bars);
}

TEST(Conclusions, FindTheCrossoverWithAndWithoutTransfers) {
  MadeUp run("crossover");
  for (const double n : {10, 100, 1000, 10000}) {
    run.add("builtin", n, {.problem = {{"n", n}}}, exact);
    run.add("nvidia", 300, {.problem = {{"n", n}}, .upload = {1, 2 * n}}, exact);
  }
  const Analysis analysis(run.results);
  EXPECT_NEAR(crossovers(analysis, "demo", false).at(0).size, 300, 0.01);
  EXPECT_EQ(crossovers(analysis, "demo", true).at(0).outcome, Crossover::Outcome::never);
  EXPECT_THAT(conclusions_of(run).sentences[0],
              HasSubstr("nvidia overtakes builtin near n=300 (between 100 and 1,000)"));
  EXPECT_NEAR(first_chart(run).guides.at(0).position, 300, 0.01);
}

TEST(Conclusions, PlaceAKernelUnderItsRoofAndWeighPrices) {
  MadeUp run("roofline");
  run.results.devices[0].peaks = {.flops_per_second = 100e9, .bytes_per_second = 10e9};
  run.results.devices[0].price = 100;
  run.results.devices[2].price = 4000;
  run.add("builtin", 1000, {.flops = 10000, .bytes = 5000}, exact);
  run.add("nvidia", 100, {.flops = 10000, .bytes = 5000}, exact);
  const Conclusions found = conclusions_of(run);
  EXPECT_THAT(found.sentences[0],
              AllOf(HasSubstr("below 10.0 FLOP/byte"), HasSubstr("50% of the memory roof")));
  EXPECT_THAT(found.sentences.back(),
              AllOf(StartsWith("builtin (price 100) gives the most"), HasSubstr("gives 25%")));
}

TEST(Conclusions, SetEachVariantAgainstItsDevicesBest) {
  MadeUp run("portability");
  run.add("builtin", 100, {.variant = "for-cpu"}, exact);
  run.add("builtin", 200, {.variant = "for-gpu"}, exact);
  run.add("nvidia", 80, {.variant = "for-cpu"}, exact);
  run.add("nvidia", 10, {.variant = "for-gpu"}, exact);
  const auto sentences = conclusions_of(run).sentences;
  EXPECT_THAT(sentences[0], StartsWith("On builtin, for-cpu is the best variant: for-gpu is 2.00× slower"));
  EXPECT_THAT(sentences[1], StartsWith("On nvidia, for-gpu is the best variant: for-cpu is 8.00× slower"));
  EXPECT_THAT(sentences[2], HasSubstr("for all devices is for-gpu: at worst it takes 2.00×"));
}

TEST(Conclusions, NameTheBestSizeItsTiesAndTheBestForAll) {
  MadeUp run("tuning");
  const auto add = [&](const char* device, double wg, double time) {
    run.add(device, time, {.tuning = {{"wg", wg}}}, exact);
  };
  add("builtin", 0, 150);
  add("builtin", 64, 100);
  add("builtin", 256, 101);
  add("nvidia", 0, 12);
  add("nvidia", 64, 30);
  add("nvidia", 256, 10);
  const auto sentences = conclusions_of(run).sentences;
  EXPECT_THAT(
      sentences[0],
      ContainsRegex(
          "On builtin, the best of 3 choices is wg=64.*tied with wg=256.*own local size is 1.50× slower"));
  EXPECT_THAT(sentences[2], HasSubstr("for all devices is wg=256"));
}

TEST(Charts, HoldOnlyFiniteNumbersForAnyMixOfCells) {
  std::mt19937 random(7);
  const auto pick = [&](unsigned count) { return static_cast<int>(random() % count); };
  for (int trial = 0; trial < 60; ++trial) {
    MadeUp run(std::string(to_string(static_cast<Question>(trial % 10))));
    run.results.devices[0].peaks = {1e9, 0, 1e9};
    for (int i = pick(30); i > 0; --i) {
      Cell& cell = run.add(run.results.devices[pick(4)].id, pick(4) * 100,
                           {.variant = pick(2) ? "a" : "b",
                            .problem = {{"n", pick(3)}},
                            .tuning = {{"wg", pick(3)}},
                            .flags = pick(2) ? "" : "-w"});
      if (pick(3) == 0) cell.status = static_cast<Status>(pick(9));
      if (pick(3) == 0) cell.samples_ns.resize(pick(3));
      if (pick(2) == 0) cell.flops = cell.bytes = pick(3);
      if (pick(2) == 0) cell.compute_units = 1 + pick(2);
      if (pick(4) == 0) cell.launch_costs.emplace();
      if (cell.device == "g++") cell.threading = Threading::serial;
    }
    const Analysis analysis(run.results);
    EXPECT_THAT(conclude(analysis, "demo").sentences, testing::Not(IsEmpty()));
    for (int kind = 0; kind <= static_cast<int>(ChartKind::transfers); ++kind) {
      const Chart chart = make_chart(
          analysis, {static_cast<ChartKind>(kind), "demo", static_cast<Metric>(pick(3)), pick(30)});
      EXPECT_TRUE(!chart.series.empty() || !chart.subtitle.empty());
      for (const Series& series : chart.series) {
        for (const ChartPoint& point : series.points) {
          ASSERT_TRUE(std::isfinite(point.key + point.high) && point.low >= 0 && point.low <= point.value &&
                      point.value <= point.high)
              << chart.title;
          ASSERT_LT(point.cell.value_or(0), run.results.cells.size());
        }
      }
    }
  }
}

}  // namespace
}  // namespace kl
