// What the table, the charts and the conclusion say of cells whose answers are not known to be right.

#include <gmock/gmock.h>

#include "core/exchange/export.h"
#include "core/presentation/charts/charts.h"
#include "core/presentation/sentences/conclusions.h"
#include "core/presentation/tables/results_table.h"
#include "core/support/json.h"
#include "tests/core/presentation/every_mark.h"

namespace kl {
namespace {

using test::leave_unchecked;
using test::MadeUp;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

constexpr double exact = 1e-9;

Conclusions conclusions_of(const Results& results) {
  return conclude(Analysis(results), "demo");
}

std::vector<std::string> standings(const ResultsTable& table, std::size_t count) {
  std::vector<std::string> texts(count);
  for (std::size_t cell = 0; cell < count; ++cell)
    texts[cell] = table.view(cell).standing.text + "|" + table.view(cell).mark.text;
  return texts;
}

TEST(Marks, OnlyAMatchIsTickedAndOnlyASoundCellHasARatio) {
  const Results results = test::every_mark();
  const Analysis analysis(results);
  EXPECT_THAT(standings(ResultsTable(analysis), results.cells.size()),
              ElementsAre("fastest|✓ correct", "2.00× slower|reference", "3.00× slower|agrees",
                          "4.00× slower|unchecked", "|no output", "|only NaN", "|doubtful", "|crashed",
                          "|wrong", "1.11× faster?, dropped|✓ correct"));
  EXPECT_THAT(ResultsTable(analysis).explain(6), HasSubstr("the same kernel crashed on pocl"));
}

TEST(Marks, AnUnsureRatioSaysWhichCellSeemsFaster) {
  const Results results = test::every_mark();
  const Analysis analysis(results);
  EXPECT_THAT(ResultsTable(analysis).explain(9),
              AllOf(HasSubstr("It seems 1.11× faster than builtin"), HasSubstr("may be noise")));
}

TEST(Marks, AnErrorInAVoteIsSaidToBeOnlyADifference) {
  const auto notes = [](Reference against) {
    MadeUp run;
    run.add("builtin", 100).check = {.against = against, .buffers = {{.max_relative = 1e-4}}};
    const Analysis analysis(run.results);
    return ResultsTable(analysis).list("demo", ResultsTable::Medium::terminal).notes;
  };
  EXPECT_THAT(notes(Reference::vote), Contains(StartsWith("Without a reference")));
  EXPECT_THAT(notes(Reference::baseline), Not(Contains(StartsWith("Without a reference"))));
}

TEST(Marks, NothingIsComparedWithACellThatIsNotSound) {
  MadeUp run;
  run.add("builtin", 100);
  leave_unchecked(run.add("pocl", 1), Gap::no_output);
  const Analysis analysis(run.results);
  EXPECT_THAT(standings(ResultsTable(analysis, {CompareWith::Kind::device, "pocl"}), 2),
              ElementsAre("|✓ correct", "|no output"));

  MadeUp later;
  later.add("builtin", 50, {}, exact);
  later.add("pocl", 50);
  const Analysis now(later.results);
  EXPECT_THAT(standings(ResultsTable(now, {CompareWith::Kind::pinned}, &analysis), 2),
              ElementsAre("2.00× faster|✓ correct", "|✓ correct"));
}

TEST(Marks, ChartsCarryThem) {
  const Results results = test::every_mark();
  const Chart chart = make_chart(Analysis(results), {ChartKind::devices, "demo"});
  std::map<std::size_t, ChartPoint> points;
  for (const Series& series : chart.series) {
    for (const ChartPoint& point : series.points) points[*point.cell] = point;
  }
  EXPECT_THAT(points.at(0).label, EndsWith("✓"));
  EXPECT_THAT(points.at(2).label, EndsWith("(agrees)"));
  EXPECT_THAT(points.at(2).tooltip, HasSubstr("No reference"));
  EXPECT_THAT(points.at(3).label, EndsWith("(unchecked)"));
  EXPECT_TRUE(points.at(4).doubtful && points.at(6).doubtful && !points.at(3).doubtful);
  EXPECT_THAT(chart.subtitle, HasSubstr("1 agrees, 1 correct, 1 doubtful"));
}

TEST(Marks, OtherToolsAreNotToldThatAnEmptyKernelIsCorrect) {
  MadeUp run;
  leave_unchecked(run.add("builtin", 1), Gap::no_output);
  const Analysis analysis(run.results);
  EXPECT_EQ(parse_json(to_t4(analysis, {0}))["results"][0]["invalidity"], "correctness");
  EXPECT_EQ(parse_json(to_google_benchmark(analysis, {0}))["benchmarks"][0]["error_occurred"], true);
}

TEST(Marks, AFlagThatEmptiesTheKernelHasNoEffectOnSpeed) {
  MadeUp run("flags");
  run.add("builtin", 100);
  leave_unchecked(run.add("builtin", 1, {.flags = "-DNOTHING"}), Gap::no_output);
  EXPECT_EQ(conclusions_of(run.results).sentences[0], "With -DNOTHING: on builtin, no output.");
  EXPECT_THAT(make_chart(Analysis(run.results), {ChartKind::flag_effect, "demo"}).series, IsEmpty());
}

TEST(Conclusions, LeadWithAFaultThatPutsCellsInDoubt) {
  const Conclusions found = conclusions_of(test::every_mark());
  EXPECT_THAT(found.sentences[0], AllOf(StartsWith("wild crashed on pocl."), HasSubstr("1 cell that")));
  EXPECT_THAT(found.sentences[1], StartsWith("builtin is fastest: 1"));
  EXPECT_THAT(found.warnings, AllOf(Contains(HasSubstr("changed no buffer in 1 of 10 cells (nothing)")),
                                    Contains(HasSubstr("only NaN in 1 of 10 cells (nan)"))));
}

TEST(Conclusions, StateAMissingAnswerAndNameNoWinner) {
  for (const auto& [gap, statement] :
       {std::pair(Gap::no_output, "The launch changed no buffer in every cell."),
        std::pair(Gap::only_nan, "The launch wrote only NaN in every cell."),
        std::pair(Gap::reference_failed, "The reference failed: it did not build.")}) {
    MadeUp run;
    leave_unchecked(run.add("builtin", 1), gap, "it did not build");
    leave_unchecked(run.add("pocl", 700), gap, "it did not build");
    const Conclusions found = conclusions_of(run.results);
    EXPECT_THAT(found.sentences, ElementsAre(StartsWith(statement)));
    EXPECT_THAT(found.warnings, IsEmpty());
  }
}

TEST(Conclusions, SayHowFarTheWinnerIsChecked) {
  for (const auto& [against, words] :
       {std::pair(Reference::expected, "Its output matches the expected data."),
        std::pair(Reference::vote, "but no reference checks it."),
        std::pair(Reference::none, "Its output is unchecked.")}) {
    MadeUp run;
    run.add("builtin", 100).check.against = against;
    run.add("pocl", 200);
    EXPECT_THAT(conclusions_of(run.results).sentences[0], EndsWith(words));
  }
}

TEST(Conclusions, NeverCrownADroppedCell) {
  MadeUp run("portability");
  run.add("builtin", 100, {.variant = "sampled"});
  run.add("builtin", 50, {.variant = "hasty", .dropped = true});
  run.add("pocl", 50, {.variant = "hasty", .dropped = true});
  const auto sentences = conclusions_of(run.results).sentences;
  EXPECT_THAT(sentences[0], StartsWith("On builtin, sampled "));
  EXPECT_THAT(sentences, Not(Contains(HasSubstr("pocl is fastest"))));
  EXPECT_THAT(sentences, Contains(HasSubstr("builtin takes")));
}

TEST(Conclusions, CreditConstantArgumentsWhereTheyMatter) {
  const auto conclusion = [](double without) {
    MadeUp run;
    run.add("builtin", 100, {.unspecialised_ns = without}, exact);
    run.add("pocl", 300, {}, exact);
    return conclusions_of(run.results).sentences[0];
  };
  EXPECT_THAT(conclusion(115), Not(HasSubstr("constants")));
  EXPECT_THAT(conclusion(200), EndsWith("without that it takes 200 ns, and would still be fastest."));
  EXPECT_THAT(conclusion(500),
              EndsWith("It owes 5.00× to treating its sizes and arguments as constants: without that it "
                       "takes 500 ns, and pocl would be fastest, at 300 ns."));
}

TEST(Conclusions, WarnOfARateThatTheDeviceCannotReach) {
  const auto warnings = [](const char* id, double gflops, double gbytes, std::optional<Peaks> peaks = {}) {
    MadeUp run;
    for (Device& device : run.results.devices) {
      device.compute_units = 2;
      device.peaks = peaks;
    }
    run.add(id, 1000, {.flops = gflops * 1000, .bytes = gbytes * 1000}, exact);
    return conclusions_of(run.results).warnings;
  };
  EXPECT_THAT(warnings("pocl", 630, 2500), IsEmpty());
  EXPECT_THAT(warnings("pocl", 650, 1), ElementsAre(HasSubstr("650 GFLOP/s is beyond the 640 GFLOP/s")));
  EXPECT_THAT(warnings("pocl", 1, 2600), ElementsAre(HasSubstr("beyond the 2.56 TB/s")));
  EXPECT_THAT(warnings("nvidia", 2000, 1), IsEmpty());
  EXPECT_THAT(warnings("nvidia", 2100, 1), ElementsAre(HasSubstr("could reach at most")));
  EXPECT_THAT(warnings("pocl", 140, 1, Peaks{100e9, 0, 10e9}), IsEmpty());
  EXPECT_THAT(warnings("pocl", 160, 1, Peaks{100e9, 0, 10e9}), ElementsAre(HasSubstr("measured to reach")));
  EXPECT_THAT(warnings("pocl", 1, 16, Peaks{100e9, 0, 10e9}), ElementsAre(HasSubstr("fits in a cache")));
}

}  // namespace
}  // namespace kl
