#include "core/analysis/changes.h"

#include <gmock/gmock.h>

#include "core/analysis/merge.h"
#include "core/formats/results_file.h"
#include "core/presentation/sentences/change_sentences.h"
#include "core/support/names.h"
#include "tests/core/analysis/made_up.h"

namespace kl {
namespace {

using test::MadeUp;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Changes changes_between(const MadeUp& before, const MadeUp& after, const ChangeOptions& options = {}) {
  return find_changes(Analysis(before.results), Analysis(after.results), options);
}

TEST(Changes, SortEveryKindWithTheWorstFirst) {
  MadeUp before("devices", 1);
  MadeUp after("devices", 2);
  for (const auto& [variant, time] :
       {std::pair("same", 103), std::pair("gain", 50), std::pair("slow", 130)}) {
    before.add("pocl", 100, {.variant = variant});
    after.add("pocl", time, {.variant = variant});
  }
  before.add("pocl", 100, {.variant = "broke"});
  after.add("pocl", 100, {.variant = "broke"}).status = Status::build_failed;
  before.add("pocl", 100, {.variant = "mended"}).status = Status::wrong;
  after.add("pocl", 100, {.variant = "mended"});
  before.add("pocl", 100, {.variant = "gone"});
  after.add("pocl", 100, {.variant = "new"});
  after.results.devices[1].driver_version = "2";

  const Changes changes = changes_between(before, after);
  std::vector<std::string_view> kinds;
  kinds.reserve(changes.changes.size());
  for (const Change& change : changes.changes) kinds.push_back(to_string(change.kind));
  EXPECT_THAT(kinds, ElementsAre("broken", "regression", "fixed", "gain", "unchanged", "removed", "added"));
  EXPECT_TRUE(changes.alarming());
  EXPECT_EQ(changes_between(before, after, {.threshold = 0.4}).count(ChangeKind::regression), 0U);
  EXPECT_THAT(conclude(Analysis(before.results), Analysis(after.results), changes).sentences,
              Contains(HasSubstr("from pocl 1 to pocl 2")));
}

TEST(Changes, WhatWasNotMeasuredOrFailsUnderANewNameIsAlarming) {
  MadeUp before;
  before.add("pocl", 100);
  before.add("builtin", 100);
  const auto alarming = [&](Status first, Status second, const std::string& variant = "plain") {
    MadeUp after;
    after.add("pocl", 100, {.variant = variant}).status = first;
    after.add("builtin", 100, {.variant = variant}).status = second;
    return changes_between(before, after).alarming();
  };
  EXPECT_FALSE(alarming(Status::ok, Status::skipped));
  EXPECT_TRUE(alarming(Status::skipped, Status::skipped));
  EXPECT_TRUE(alarming(Status::ok, Status::cancelled));
  EXPECT_TRUE(alarming(Status::build_failed, Status::build_failed, "renamed"));
}

TEST(Changes, ManyNoisyCellsRarelyRaiseAFalseAlarm) {
  int alarms = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    MadeUp before("devices", 2 * seed);
    MadeUp after("devices", 2 * seed + 1);
    for (int n = 0; n < 30; ++n) {
      for (MadeUp* run : {&before, &after}) run->add("pocl", 100, {.problem = {{"n", n}}}, 0.2);
    }
    alarms += changes_between(before, after).alarming();
  }
  EXPECT_LE(alarms, 2);
}

TEST(Changes, CompareTwoDriversOfOneRun) {
  MadeUp run;
  run.add("builtin", 100);
  run.add("pocl", 200);
  run.add("nvidia", 1);
  const Changes changes = changes_between(run, run, {.old_device = "builtin", .new_device = "pocl"});
  ASSERT_EQ(changes.changes.size(), 1U);
  EXPECT_NEAR(changes.changes[0].time->value, 2, 0.01);
  EXPECT_THROW(changes_between(run, run, {.old_device = "builtin", .new_device = "pcol"}), Error);
}

TEST(Changes, NothingInCommonIsAnErrorAndNotAPass) {
  MadeUp before;
  MadeUp after;
  before.add("builtin", 100);
  after.add("pocl", 100);
  EXPECT_THROW(changes_between(before, after), Error);
}

std::vector<std::string> devices_of_cells(const Results& results) {
  std::vector<std::string> ids;
  ids.reserve(results.cells.size());
  for (const Cell& cell : results.cells) ids.push_back(results.find_device(cell.device)->id);
  return ids;
}

class Merge : public testing::Test {
protected:
  Merge() {
    first.add("pocl", 100, {}, 1e-9);
    second.add("pocl", 200, {}, 1e-9);
  }
  Results merged() const { return merge_results({first.results, second.results}); }

  MadeUp first;
  MadeUp second;
};

TEST_F(Merge, LabelsDevicesByMachine) {
  second.results.machines[0].cpu = "Another CPU";
  EXPECT_THAT(devices_of_cells(merged()), ElementsAre("pocl@desk", "pocl@desk~2"));
  EXPECT_THAT(devices_of_cells(merge_results({merged(), first.results})),
              ElementsAre("pocl@desk", "pocl@desk~2"));
}

TEST_F(Merge, KeepsDriverVersionsApart) {
  second.results.devices[1].driver_version = "2";
  EXPECT_THAT(devices_of_cells(merged()), ElementsAre("pocl", "pocl~2"));
}

TEST_F(Merge, KeepsEditedSourcesApart) {
  second.results.experiments[0].files["demo.cl"] += "// edited";
  EXPECT_THAT(names_of(merged().experiments), ElementsAre("demo", "demo~2"));
  EXPECT_EQ(parse_results(to_json_text(merged()), "merged.json").cells.at(1).experiment, "demo~2");
}

TEST_F(Merge, KeepsTheLastFinishedResultOfACell) {
  EXPECT_NEAR(median(merged().cells.at(0).samples_ns), 200, 0.1);
  second.results.cells[0].status = Status::cancelled;
  EXPECT_NEAR(median(merged().cells.at(0).samples_ns), 100, 0.1);
}

}  // namespace
}  // namespace kl
