#include <gmock/gmock.h>

#include <set>

#include "core/analysis/analysis.h"
#include "core/formats/flag_catalogue.h"
#include "core/presentation/colour.h"
#include "core/presentation/wording.h"
#include "core/support/units.h"
#include "tests/core/analysis/made_up.h"

namespace kl {
namespace {

using test::MadeUp;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Verdict verdict(double time, double baseline, double noise, unsigned seed = 1) {
  MadeUp run("devices", seed);
  run.add("builtin", time, {}, noise);
  run.add("pocl", baseline, {}, noise);
  return Analysis(run.results).compare(0, 1).verdict;
}

TEST(Verdict, FollowsTheInterval) {
  EXPECT_EQ(verdict(100, 200, 0.01), Verdict::faster);
  EXPECT_EQ(verdict(200, 100, 0.01), Verdict::slower);
  EXPECT_EQ(verdict(100, 101, 0.001), Verdict::same);
  EXPECT_EQ(verdict(100, 101, 0.5), Verdict::inconclusive);
}

TEST(Verdict, RarelySeparatesEqualsAndNearlyAlwaysFindsAQuarter) {
  int false_alarms = 0;
  int found = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Verdict equal = verdict(100, 100, 0.1, seed);
    false_alarms += equal == Verdict::faster || equal == Verdict::slower;
    found += verdict(125, 100, 0.1, seed) == Verdict::slower;
  }
  EXPECT_LE(false_alarms, 10);
  EXPECT_GE(found, 190);
}

TEST(Verdict, OneSampleProvesNothing) {
  MadeUp run;
  run.add("builtin", 100).samples_ns.resize(1);
  run.add("pocl", 900);
  EXPECT_THAT(describe(Analysis(run.results).compare(0, 1)), HasSubstr("inconclusive"));
}

TEST(Verdict, IdenticalCodeIsIdenticalUnlessTheTimesPlainlyDiffer) {
  MadeUp run;
  run.add("pocl", 100, {.build = test::code("a")});
  run.add("pocl", 104, {.flags = "-w", .build = test::code("a")});
  run.add("pocl", 200, {.flags = "-x", .build = test::code("a")});
  run.add("pocl", 104, {.tuning = {{"wg", 64}}, .build = test::code("a")});
  const Analysis analysis(run.results);
  EXPECT_EQ(analysis.compare(1, 0).verdict, Verdict::identical);
  EXPECT_EQ(analysis.compare(2, 0).verdict, Verdict::slower);
  EXPECT_EQ(analysis.compare(3, 0).verdict, Verdict::slower);
}

TEST(Ranking, AWrongCellNeverWinsAndTiesAreNamed) {
  MadeUp run;
  run.add("nvidia", 1).status = Status::wrong;
  run.add("builtin", 100);
  run.add("pocl", 101);
  run.add("g++", 115);
  const Analysis analysis(run.results);
  const Ranking ranking = *analysis.rank(analysis.cells_of("demo"));
  EXPECT_EQ(ranking.best, 1U);
  EXPECT_THAT(ranking.ties, ElementsAre(2));
  EXPECT_EQ(analysis.winner(0), 1U);
}

TEST(Labels, LeaveOutConstantAndDerivedParameters) {
  MadeUp run;
  for (const double n : {1024, 2048}) {
    for (const double wg : {0, 64})
      run.add("pocl", n, {.problem = {{"steps", 3}, {"n", n}, {"area", n * n}}, .tuning = {{"wg", wg}}});
  }
  const Analysis analysis(run.results);
  EXPECT_THAT(analysis.swept("demo"), ElementsAre("n", "wg"));
  EXPECT_EQ(cell_label(analysis, 2, facet::all), "pocl · plain · n=2,048 · wg=auto · default");
}

TEST(Colours, DoNotDependOnTheOtherDevices) {
  const std::vector<Device> few{{"pocl"}, {"builtin"}, {"pocl.2"}};
  const std::vector<Device> many{{"nvidia"}, {"pocl.2"}, {"pocl.3"}, {"pocl"}, {"builtin"}, {"g++"}};
  for (const char* id : {"pocl", "builtin"}) EXPECT_EQ(device_colour(few, id), device_colour(many, id));
  std::set<std::uint32_t> colours;
  for (const Device& device : many) colours.insert(device_colour(many, device.id).light);
  EXPECT_EQ(colours.size(), many.size());
}

TEST(Figures, HaveThreeDigits) {
  EXPECT_EQ(format_number(12345), "12,300");
  EXPECT_EQ(format_number(999.7), "1,000");
  EXPECT_EQ(format_number(1.234e-7), "1.23e-07");
  EXPECT_EQ(format_count(-1048576), "-1,048,576");
  EXPECT_EQ(format_ratio(2), "2.00×");
  EXPECT_EQ(format_percent(0.015), "1.5%");
}

TEST(FlagCatalogue, SuggestsWhatWasMeant) {
  EXPECT_THAT(flag_advice("-O0"), ElementsAre(HasSubstr("did you mean -cl-opt-disable?")));
  EXPECT_THAT(flag_advice("-D X=1 -cl-no-optimizations"),
              ElementsAre(HasSubstr("did you mean -cl-opt-disable?")));
  EXPECT_THAT(flag_advice("-cl-fast-relaxed-maths"),
              ElementsAre(HasSubstr("did you mean -cl-fast-relaxed-math?")));
  EXPECT_THAT(flag_advice("--maxrregcount=32"),
              ElementsAre(HasSubstr("did you mean -cl-nv-maxrregcount=32?")));
}

TEST(FlagCatalogue, AcceptsItsOwnFlags) {
  ASSERT_GT(flag_catalogue().size(), 20U);
  for (const FlagInfo& flag : flag_catalogue()) {
    EXPECT_EQ(find_flag(flag.spelling + flag.value), &flag);
    if (flag.spelling != "-O") {
      EXPECT_THAT(flag_advice(flag.spelling + flag.value), IsEmpty());
    }
  }
  EXPECT_EQ(describe_flags("-cl-fast-relaxed-math -D N=2"), "Fast maths, -DN=2");
}

TEST(FlagCatalogue, KnowsThatNativeCompilersOptimiseOnlyWhenAsked) {
  EXPECT_TRUE(flag_traits("", false).optimised);
  EXPECT_FALSE(flag_traits("-march=native", true).optimised);
  EXPECT_FALSE(flag_traits("-O3 -O0", true).optimised);
  EXPECT_EQ(flag_traits("-Ofast", true), flag_traits("-cl-fast-relaxed-math", false));
}

TEST(Winners, ACellWhoseCheckWasTooCoarseYieldsToOneThatIsShownRight) {
  test::MadeUp run;
  run.add("pocl", 50, {.variant = "rough"}).check = {.gap = Gap::too_coarse};
  run.add("pocl", 100);
  EXPECT_EQ(Analysis(run.results).winner(0), 1U);
}

}  // namespace
}  // namespace kl
