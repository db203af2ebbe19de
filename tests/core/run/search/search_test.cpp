#include <set>

#include "core/analysis/winners.h"
#include "core/plan/configurations.h"
#include "core/plan/plan.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

const std::string ones = "buffers.y = { type = \"float\", count = 256, expected.value = 1 }\n";

/// Each turn of `work` costs time. Its other arguments change nothing.
const std::string busy_source = R"(
kernel void k(global float* y, int work, int a, int b) {
  float x = get_global_id(0);
  for (int i = 0; i < work; ++i) x = sqrt(x + 2);
  y[get_global_id(0)] = x > 0;
})";

Exact tuned(const Cell& cell, const std::string& name) {
  return *find_exact(cell.tuning, name);
}

std::size_t distinct(const Results& results) {
  std::set<std::string> keys;
  for (const Cell& cell : results.cells) keys.insert(cell.key());
  return keys.size();
}

class Searching : public Sandbox {
protected:
  Experiment busy(const std::string& more) const {
    return experiment(busy_source, more + ones + variant("k", R"(args = ["y", "work", "a", "b"])"));
  }

  Proposal propose(const std::string& source, const std::string& toml,
                   const Overrides& overrides = {}) const {
    return Lab().propose_tuning(experiment(source, toml), overrides);
  }

  static std::string values(const Proposal& proposal, const std::string& name) {
    std::string text;
    for (const Parameter& parameter : proposal.experiment.tuning) {
      for (const Expression& value : parameter.values) text += parameter.name == name ? value.text + " " : "";
    }
    return text;
  }
};

TEST_F(Searching, ABillionPointsAreSearchedWithinTheirConstraints) {
  const std::string thousand = " = { from = 1, to = 1000 }\n";
  Experiment huge = busy("constraints = [\"a % 50 == 7\", \"b > a\"]\ntuning.work" + thousand + "tuning.a" +
                         thousand + "tuning.b" + thousand);
  EXPECT_TRUE(is_too_large_to_sweep(huge));
  EXPECT_EQ(Lab().build(huge).at(0).status, Status::ok);
  huge.measure.tries = 14;
  const Results results = run(huge);
  EXPECT_EQ(distinct(results), 14);
  ASSERT_EQ(results.cells.size(), 14);
  EXPECT_EQ(to_string(results.cells[0].tuning), "work=1 a=7 b=8");
  for (const Cell& cell : results.cells) {
    EXPECT_THAT(cell, HasStatus(Status::ok));
    EXPECT_TRUE(std::fmod(tuned(cell, "a"), 50) == 7 && tuned(cell, "b") > tuned(cell, "a"));
  }
  EXPECT_TRUE(no_process_is_left());
}

TEST_F(Searching, TheWinnerAndTheStartAreMeasuredAfreshAndTheHopelessBriefly) {
  const Results results =
      run(busy("tuning = { work = [30000, 1, 100000], a = 1, b = 1 }\nmeasure.tries = 9\n"));
  const Analysis analysis(results);
  const Winner winner = find_winners(analysis, "e").at(0);
  ASSERT_EQ(winner.tried.size(), 3);
  EXPECT_EQ(winner.start, 0);
  EXPECT_EQ(tuned(results.cells[winner.cell], "work"), 1);
  for (const Cell& cell : results.cells) {
    EXPECT_EQ(cell.dropped, tuned(cell, "work") == 100000);
    EXPECT_EQ(cell.build->listings.empty(), cell.dropped);
    EXPECT_EQ(analysis.mark(&cell - results.cells.data()), Mark::correct);
  }
}

TEST_F(Searching, ItStopsAtItsSeconds) {
  EXPECT_EQ(run(busy("tuning = { work = 1, a = [1, 2, 3], b = 1 }\nmeasure.search = 1e-9\n")).cells.size(),
            1);
}

TEST_F(Searching, ItResumesWithoutRepeatingATry) {
  Experiment wide = busy("tuning = { work = 1, a = { from = 1, to = 99 }, b = 1 }\nmeasure.tries = 7\n");
  Lab lab;
  std::stop_source stop;
  const auto stop_at_the_fourth = [&](std::size_t index, const Cell&, bool) {
    if (index == 3) stop.request_stop();
  };
  const auto first = std::make_shared<const Results>(
      lab.run({wide}, {.budget_seconds = 0}, {.cell = stop_at_the_fourth}, stop.get_token()));
  ASSERT_FALSE(first->complete);
  std::size_t measured = 0;
  const auto count_new = [&](std::size_t index, const Cell& cell, bool) {
    measured += index > 0 && cell.status == Status::cancelled;
  };
  const Results second = lab.run({wide}, {.budget_seconds = 0, .resume = first}, {.cell = count_new});
  EXPECT_EQ(measured, 4);
  EXPECT_EQ(distinct(second), 7);
  EXPECT_EQ(second.cells.size(), 7);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(second.cells[i].key(), first->cells[i].key());
}

TEST_F(Searching, AnotherSizeStartsFromTheWinner) {
  const Results results = run(busy(
      "problem.n = [1, 2]\ntuning = { work = [30000, 40000, 50000, 1], a = 1, b = 1 }\nmeasure.tries = 4\n"));
  const auto is_next = [](const Cell& cell) { return *find_value(cell.problem, "n") == 2; };
  EXPECT_EQ(tuned(*std::find_if(results.cells.begin() + 2, results.cells.end(), is_next), "work"), 1);
}

TEST_F(Searching, TheStartingPointOutvotesTriesThatAgreeOrCrash) {
  const Results results = run(experiment(
      "kernel void k(global float* y, int t) { y[get_global_id(0) + (t == 5 ? 1L << 40 : 0)] = t < 2 ? 1 : "
      "2; }",
      "tuning.t = { from = 0, to = 5 }\nmeasure.tries = 6\nbuffers.y = { type = \"float\", count = 256 }\n" +
          variant("k", "args.t = \"t\"")));
  const Analysis analysis(results);
  ASSERT_EQ(results.cells.size(), 6);
  for (std::size_t index = 0; index < 6; ++index) {
    const Exact t = tuned(results.cells[index], "t");
    EXPECT_THAT(results.cells[index], HasStatus(t < 2   ? Status::ok
                                                : t < 5 ? Status::wrong
                                                        : Status::crashed));
    EXPECT_EQ(analysis.sound(index), t < 2);
  }
}

TEST_F(Searching, IdenticalCodeIsMeasuredOnceAndBuildFailuresKeepTheirLogs) {
  const Results results = run(experiment(
      "#if T == 9\n#error nine\n#endif\nkernel void k(global float* y) { y[get_global_id(0)] = 1; }",
      "tuning.t = [1, 2, 3, 4, 9]\ndefines.T = \"t\"\nmeasure.tries = 5\n" + ones + variant("k")));
  EXPECT_EQ(std::ranges::count(results.cells, true, &Cell::shares_samples), 3);
  const Cell& failed = *std::ranges::find(results.cells, Status::build_failed, &Cell::status);
  EXPECT_THAT(failed.message, HasSubstr("k.cl:2"));
  EXPECT_THAT(failed.build->log, HasSubstr("nine"));
}

TEST_F(Searching, ATryThatNeverEndsIsCutShort) {
  const Results results = run(experiment(
      "kernel void k(volatile global float* y, int t) { do y[get_global_id(0)] = 1; while (t == 2); }",
      "tuning.t = [1, 2]\nmeasure.tries = 2\n" + ones + variant("k", "args.t = \"t\"")));
  ASSERT_THAT(results.cells, ElementsAre(HasStatus(Status::ok), HasStatus(Status::skipped)));
  EXPECT_THAT(results.cells[1].message, HasSubstr("cut short"));
}

TEST_F(Searching, ASourceThatNeverBuildsIsGivenUpOn) {
  const Results results = run(experiment(
      "kernel void k(global float* y, int t) { oops }",
      "tuning.t = { from = 1, to = 500 }\nmeasure.tries = 500\n" + ones + variant("k", "args.t = \"t\"")));
  EXPECT_LT(results.cells.size(), 40);
}

TEST_F(Searching, OneSettingIsMeasuredOnAllDevicesWithinTheTries) {
  const Results results =
      run(busy("tuning = { work = 1, a = { from = 1, to = 999 }, b = 1 }\nmeasure.tries = 6\n"),
          {.drivers = {faulty("other", "")}});
  const Analysis analysis(results);
  for (const Winner& winner : find_winners(analysis, "e")) EXPECT_LE(winner.tried.size(), 6);
  const Cells common = find_compromises(analysis, "e").at(0).cells;
  ASSERT_EQ(common.size(), 2);
  EXPECT_FALSE(results.cells[common[0]].dropped || results.cells[common[1]].dropped);
}

TEST_F(Searching, WhatCannotFitTheDeviceIsNoPartOfTheSpace) {
  const Experiment sized = experiment("",
                                      "tuning.wg = [1024, 3, 64, 8]\nmeasure.tries = 9\nflags = { a = \"\", "
                                      "b = { options = \"-w\", devices = [\"gpu\"] } }\n" +
                                          variant("k", "local = [\"wg\"]"));
  const Device small{.id = "small", .compute_units = 1, .max_work_group_size = 64};
  const std::vector<Machine> machines;
  EXPECT_EQ(Configurations(sized, {}, small, machines, {}).space().list(9),
            (std::vector<guide::Point>{{0, 2, 0}, {0, 3, 0}}));
  EXPECT_EQ(to_string(plan_cells(sized, {small}, machines).at(0).tuning), "wg=64");
}

TEST_F(Searching, TheLibrarysProductHasOverAHundredThousandConfigurations) {
  const Experiment gemm = load_experiment(kernels_folder() / "gemm" / "experiment.toml");
  EXPECT_EQ(Sweep(gemm, problem_values(gemm).at(0), tuning_used(gemm, gemm.variants[0]), {}).list(100'000),
            std::nullopt);
}

TEST_F(Searching, AFreeLocalSizeAndFlagsAreProposed) {
  const std::string toml = twice_buffers + "[[variants]]\nkernel = \"twice\"\nglobal = [100]\n";
  const Proposal proposal = propose(twice_source, toml);
  EXPECT_EQ(values(proposal, "local"), "0 1 2 4 5 10 20 25 50 100 ");
  EXPECT_EQ(proposal.experiment.flags.at(2).options, "-cl-fast-relaxed-math");
  EXPECT_EQ(proposal.experiment.measure.tries, 100);
  const Proposal settled = propose(twice_source, toml, {.flags = {""}, .local = {"auto"}});
  EXPECT_THAT(settled.experiment.tuning, IsEmpty());
  EXPECT_EQ(settled.experiment.flags.size(), 1);
}

TEST_F(Searching, TheSourcesOwnMacrosAreTuned) {
  write("sizes.h", "\n#define CHUNK (4)  // of y\n#define UNUSED_TILE 8\n");
  Proposal proposal = propose(R"(#include "sizes.h"
#ifndef UNROLL
#define UNROLL 2
#endif
#define SCALE 1
#ifdef USE_CACHE
#endif
#ifdef USE_DOUBLE
#endif
#if METHOD == 3
#endif
kernel void k(global float* y) { y[get_global_id(0)] = SCALE * UNROLL / UNROLL * (CHUNK == 4); })",
                              ones + variant("k"), {.flags = {""}, .local = {"auto"}});
  EXPECT_THAT(names_of(proposal.experiment.tuning), ElementsAre("UNROLL", "USE_CACHE", "METHOD", "CHUNK"));
  EXPECT_EQ(values(proposal, "UNROLL") + values(proposal, "USE_CACHE") + values(proposal, "METHOD"),
            "2 1 4 8 16 0 1 0 3 ");
  EXPECT_THAT(proposal.notes.back(), HasSubstr("#define at sizes.h:2"));
  proposal.experiment.measure.tries = 5;
  const Results results = run(proposal.experiment);
  EXPECT_TRUE(results.any_failure());
  for (const Cell& cell : results.cells)
    EXPECT_THAT(cell, HasStatus(tuned(cell, "CHUNK") == 4 ? Status::ok : Status::wrong));
}

TEST_F(Searching, ALocalArrayTiesTheLocalSizeToItsMacroOrFixesIt) {
  const std::string source = R"(kernel void k(global float* y) {
    local float tile[TILE];
    tile[get_local_id(0)] = RADIUS;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = tile[TILE - 1 - get_local_id(0)];
  })";
  const std::string toml =
      "defines = { TILE = 16, RADIUS = 1, OTHERS_TILE = 8 }\n" + ones + variant("k", "local = [16]");
  const Proposal tied = propose(source, toml);
  EXPECT_EQ(values(tied, "TILE"), "16 2 4 8 32 64 128 ");
  EXPECT_EQ(values(tied, "RADIUS") + values(tied, "OTHERS_TILE"), "");
  EXPECT_EQ(tied.experiment.variants[0].steps[0].local[0].text, "TILE");
  EXPECT_THAT(propose(source, toml, {.sets = {"TILE=16"}}).experiment.tuning, IsEmpty());
}

/// The launch that is proposed for a kernel that must write 256 ones.
class SizingLaunches : public Searching {
protected:
  std::string launch_of(const std::string& body, const std::string& defines, const std::string& sizes) const {
    const Proposal proposal =
        propose("kernel void k(global float* y) {" + body + "}",
                "defines = { " + defines + " }\n" + ones + "[[variants]]\nkernel = \"k\"\n" + sizes);
    const Step& step = proposal.experiment.variants[0].steps[0];
    return step.global[0].text + " | " + step.local[0].text;
  }
};

TEST_F(SizingLaunches, TheGlobalSizeShrinksAsEachWorkItemDoesMore) {
  const std::string loop = "for (int i = 0; i < ITEMS; ++i) { size_t at = get_global_id(0) * ITEMS + i; ";
  EXPECT_EQ(launch_of(loop + "y[at] = 1; }", "ITEMS = 4", "global = [64]"), "ceil(64 * 4 / ITEMS) | local");
  EXPECT_EQ(launch_of(loop + "if (at < 256) y[at] = 1; }", "ITEMS = 1", "global = [256]"),
            "ceil(256 / ITEMS) | local");
}

TEST_F(SizingLaunches, ALoopOverTheWholeGridFollowsNothing) {
  EXPECT_EQ(launch_of("for (int i = get_global_id(0); i < 256; i += get_global_size(0)) y[i] = UNROLL > 0;",
                      "UNROLL = 1", "global = [256]"),
            "256 | local");
}

TEST_F(SizingLaunches, AWorkGroupForEachRowKeepsTheNumberOfGroups) {
  EXPECT_EQ(
      launch_of(
          "for (int i = get_local_id(0); i < 64; i += get_local_size(0)) y[64 * get_group_id(0) + i] = 1;",
          "", "global = [64]\nlocal = [16]"),
      "ceil(64 * local / 16) | local");
}

TEST_F(SizingLaunches, AWorkGroupCoversItsTile) {
  EXPECT_EQ(launch_of("local float t[TILE]; const int l = get_local_id(0) * WPT;"
                      "for (int i = 0; i < WPT; ++i) t[l + i] = 1;"
                      "barrier(CLK_LOCAL_MEM_FENCE);"
                      "for (int i = 0; i < WPT; ++i) y[get_group_id(0) * TILE + l + i] = t[l + i];",
                      "TILE = 32, WPT = 4", "global = [64]\nlocal = [8]"),
            "ceil(64 * 4 / WPT) | 8 * TILE / 32 * 4 / WPT");
}

TEST_F(Searching, FlagsThatGainNothingDoNotWin) {
  const Results results =
      run(busy("tuning = { work = [30000, 1], a = 1, b = 1 }\nflags = { own = \"\", quiet = \"-w\" "
               "}\nmeasure.tries = 4\n"));
  for (const Cell& cell : results.cells) EXPECT_EQ(cell.dropped, cell.flags == "-w") << cell.key();
}

}  // namespace
}  // namespace kl::test
