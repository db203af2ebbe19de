#include <algorithm>
#include <map>

#include "core/analysis/changes.h"
#include "core/formats/history.h"
#include "core/formats/results_file.h"
#include "core/presentation/marks.h"
#include "core/presentation/sentences/change_sentences.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

using testing::Contains;
using Marks = std::map<std::string, std::string>;

/// The word that is shown for each variant on the built-in device.
Marks marks(const Results& results) {
  const Analysis analysis(results);
  Marks words;
  for (std::size_t i = 0; i < results.cells.size(); ++i) {
    if (results.cells[i].device == "builtin") words[results.cells[i].variant] = correctness(analysis, i);
  }
  return words;
}

class Verdicts : public Sandbox {
protected:
  /// Each body is a kernel of 256 work-items `i`, with the buffers x and y.
  Experiment kernels(const std::vector<std::pair<std::string, std::string>>& bodies,
                     const std::string& toml) const {
    std::string source;
    std::string variants;
    for (const auto& [name, body] : bodies) {
      source.append("kernel void ")
          .append(name)
          .append("(global const float* x, global float* y) { int i = get_global_id(0); ")
          .append(body)
          .append(" }\n");
      variants += variant(name);
    }
    return experiment(source, toml + variants);
  }

  /// A reference whose body is that of a loop over `i`.
  std::string reference(const std::string& body) const {
    write("r.c", "#include <math.h>\nvoid f(const float* x, float* y) { for (int i = 0; i < 256; ++i) { " +
                     body + " } }");
    return "baselines = [{ name = 'r', source = 'r.c', function = 'f', args = ['x', 'y'], timed = false }]\n";
  }

  static Results on_builtin(const Experiment& experiment) { return run(experiment, {}, {"builtin"}); }
};

TEST_F(Verdicts, AnUpdateInPlaceIsJudgedByWhatItChanges) {
  const std::string buffers = R"(
      buffers.x = { type = "float", count = 256, random = [-1, 1] }
      buffers.y = { type = "float", count = 256, random = [50, 100] }
  )";
  const Results results = on_builtin(kernels({{"right", "y[i] = fma(0.001f, x[i], y[i]);"},
                                              {"backwards", "y[i] -= 0.001f * x[i];"},
                                              {"too_far", "y[i] += 0.0012f * x[i];"},
                                              {"nothing", ""}},
                                             buffers + reference("y[i] += 0.001f * x[i];")));
  EXPECT_EQ(
      marks(results),
      (Marks{{"right", "correct"}, {"backwards", "wrong"}, {"too_far", "wrong"}, {"nothing", "wrong"}}));
  EXPECT_THAT(cell_of(results, "nothing").message, HasSubstr("it writes nothing"));
}

TEST_F(Verdicts, AToleranceThatWouldPassAnUntouchedBufferProvesNothing) {
  const Results results = on_builtin(kernels({{"backwards", "y[i] -= 0.001f;"}}, R"(
      buffers.x = { type = "float", count = 256 }
      buffers.y = { type = "float", count = 256, value = 5, expected.value = 5.001, atol = 0.01 }
  )"));
  EXPECT_EQ(results.cells.at(0).check.gap, Gap::too_coarse);
  EXPECT_EQ(marks(results), (Marks{{"backwards", "unchecked"}}));
}

TEST_F(Verdicts, SmallOutputsAmongLargeOnesAreChecked) {
  const Results results =
      on_builtin(kernels({{"right", "y[i] = i < 200 ? 1e7f * x[i] / 3 : x[i];"},
                          {"bad_tail", "y[i] = i < 200 ? 1e7f * x[i] / 3 : x[i] + 0.01f;"}},
                         twice_buffers + reference("y[i] = i < 200 ? 1e7 / 3 * x[i] : x[i];")));
  EXPECT_EQ(marks(results), (Marks{{"right", "correct"}, {"bad_tail", "wrong"}}));
}

TEST_F(Verdicts, SumsThatCancelPassInAnyOrderButNotWithATermMissing) {
  const std::string buffers = R"toml(
      buffers.x = { type = "float", count = 262144, expression = "(i % 1024 < 512 ? 1 : -1) * (1 + hash(bit_and(i, -513)))" }
      buffers.y = { type = "float", count = 256, value = 7 }
  )toml";
  const auto sum = [](const std::string& loop) {
    return "float s = 0; for (" + loop + ") s += x[1024 * i + j]; y[i] = s;";
  };
  const Results results = on_builtin(kernels(
      {{"up", sum("int j = 0; j < 1024; ++j")},
       {"down", sum("int j = 1023; j >= 0; --j")},
       {"short_of_one", sum("int j = 1; j < 1024; ++j")}},
      buffers + reference("double s = 0; for (int j = 0; j < 1024; ++j) s += x[1024 * i + j]; y[i] = s;")));
  EXPECT_EQ(marks(results), (Marks{{"up", "correct"}, {"down", "correct"}, {"short_of_one", "wrong"}}));
}

TEST_F(Verdicts, AnOutputThatIsNearItsInputByChanceIsNoUpdate) {
  const std::string buffers = R"(
      buffers.x = { type = "float", count = 512, random = [100, 100.01] }
      buffers.y = { type = "float", count = 256, random = [0.1, 0.2] }
  )";
  const Results results = on_builtin(kernels({{"k", "y[i] += x[i] / 3 - x[i + 256] / 3;"}},
                                             buffers + reference("y[i] += x[i] / 3.0 - x[i + 256] / 3.0;")));
  EXPECT_EQ(marks(results), (Marks{{"k", "correct"}}));
}

TEST_F(Verdicts, APoorFormulaIsNotExcusedByItsOwnNoise) {
  const std::string mean =
      "float m = 0, s = 0; for (int j = 0; j < 256; ++j) m += x[256 * i + j] / 256; for (int j = 0; j < 256; "
      "++j) ";
  const std::string squares = "s += (x[256 * i + j] - m) * (x[256 * i + j] - m); ";
  const Marks found = marks(on_builtin(
      kernels({{"two_pass", mean + squares + "y[i] = s / 256;"},
               {"one_short", mean + squares + "y[i] = s / 255;"},
               {"one_pass", mean + "s += x[256 * i + j] * x[256 * i + j]; y[i] = s / 256 - m * m;"}},
              R"(
      buffers.x = { type = "float", count = 65536, random = [1000, 1001] }
      buffers.y = { type = "float", count = 256 }
  )" + reference("double m = 0, s = 0; for (int j = 0; j < 256; ++j) m += x[256 * i + j] / 256.0; for (int j "
                 "= 0; j < 256; ++j) " +
                 squares + "y[i] = s / 256;"))));
  EXPECT_EQ(found.at("two_pass"), "correct");
  EXPECT_NE(found.at("one_short"), "correct");
  EXPECT_EQ(found.at("one_pass"), "wrong");
}

TEST_F(Verdicts, DifferencesOfNearlyEqualNumbersAndApproximateFunctionsPass) {
  const std::string difference = "y[i] = x[i] * x[i] / 3 - 0.75f;";
  EXPECT_EQ(marks(on_builtin(kernels({{"k", difference}}, R"(
      buffers.x = { type = "float", count = 256, random = [1.499, 1.501] }
      buffers.y = { type = "float", count = 256 }
  )" + reference("y[i] = (double)x[i] * x[i] / 3 - 0.75;")))),
            (Marks{{"k", "correct"}}));
  EXPECT_EQ(marks(on_builtin(kernels({{"k", "y[i] = native_sin(9 * x[i]) * half_exp(x[i]);"}},
                                     twice_buffers + reference("y[i] = sin(9.0 * x[i]) * exp(x[i]);")))),
            (Marks{{"k", "correct"}}));
}

TEST_F(Verdicts, AFailedReferenceFailsTheRunAndChecksNothing) {
  for (const char* body : {"no such thing", "*(volatile int*)8 = 1;", ""}) {
    const Results results =
        on_builtin(kernels({{"a", "y[i] = 3;"}, {"b", "y[i] = 3;"}}, twice_buffers + reference(body)));
    EXPECT_EQ(marks(results), (Marks{{"a", "unchecked"}, {"b", "unchecked"}}));
    EXPECT_EQ(results.cells[0].check.gap, Gap::reference_failed);
    EXPECT_TRUE(results.any_failure());
    EXPECT_EQ(Analysis(results).winner(0), std::nullopt);
  }
}

TEST_F(Verdicts, TheOrderOfVariantsChangesNoVerdict) {
  std::vector<std::pair<std::string, std::string>> bodies{
      {"a", "y[i] = 3 * x[i];"}, {"b", "y[i] = 2 * x[i];"}, {"c", "y[i] = x[i] + x[i];"}};
  for (int turn = 0; turn < 3; ++turn) {
    EXPECT_EQ(marks(on_builtin(kernels(bodies, twice_buffers))),
              (Marks{{"a", "wrong"}, {"b", "agrees"}, {"c", "agrees"}}));
    std::ranges::rotate(bodies, bodies.begin() + 1);
  }
  bodies.pop_back();
  EXPECT_EQ(marks(on_builtin(kernels(bodies, twice_buffers))), (Marks{{"a", "disputed"}, {"b", "disputed"}}));
}

TEST_F(Verdicts, ADisputeBetweenTuningValuesNamesThem) {
  const Results results =
      on_builtin(experiment("kernel void k(global float* y, int t) { y[get_global_id(0)] = t; }",
                            "tuning.t = [1, 2]\n" + twice_buffers + variant("k", "args.t = 't'")));
  EXPECT_EQ(results.cells.at(0).status, Status::disputed);
  EXPECT_THAT(results.cells.at(0).message, HasSubstr("builtin with t=1 against builtin with t=2"));
}

TEST_F(Verdicts, LaterBlocksOutvoteEarlierOnes) {
  const Results results = on_builtin(
      experiment("kernel void k(global float* y, int t) { y[get_global_id(0)] = t < 65 ? 1 : 2; }",
                 "tuning.t = { from = 1, to = 130 }\n" + twice_buffers + variant("k", "args.t = 't'")));
  for (const Cell& cell : results.cells)
    EXPECT_EQ(cell.status, cell.tuning[0].second < 65 ? Status::wrong : Status::ok) << to_string(cell.tuning);
  const std::size_t winner = Analysis(results).winner(0).value();
  EXPECT_FALSE(results.cells[winner].dropped);
  EXPECT_EQ(results.cells[winner].check.gap, Gap::alone);
}

TEST_F(Verdicts, NoOutputAndOnlyNanHaveNoWinner) {
  for (const auto& [body, word] :
       {std::pair("", "no output"), std::pair("y[i] = sqrt(-x[i]);", "only NaN")}) {
    const Results results = on_builtin(kernels({{"a", body}, {"b", body}}, twice_buffers));
    EXPECT_EQ(marks(results), (Marks{{"a", word}, {"b", word}}));
    EXPECT_EQ(Analysis(results).winner(0), std::nullopt);
  }
}

TEST_F(Verdicts, AFaultCastsDoubtOnTheKernelsUncheckedCells) {
  const Results results =
      on_builtin(experiment("kernel void k(global float* y, long far) { y[get_global_id(0) + far] = 1; }",
                            "tuning.far = [0, '2^45']\n" + twice_buffers + variant("k", "args.far = 'far'")));
  ASSERT_THAT(results.cells, ElementsAre(HasStatus(Status::ok), HasStatus(Status::crashed)));
  EXPECT_EQ(Analysis(results).mark(0), Mark::doubtful);
  EXPECT_EQ(Analysis(results).winner(0), std::nullopt);
}

TEST_F(Verdicts, RunsKnowWhetherTheyGaveTheSameAnswer) {
  const History history(path("history"), path("k.cl"));
  const auto saved = [&](const std::string& body) {
    const std::filesystem::path file = history.new_file();
    save_results(on_builtin(kernels({{"k", body}}, twice_buffers)), file);
    return load_results(file);
  };
  const Results first = saved("y[i] = x[i] / 3;");
  const auto change_to = [&](const std::string& body) {
    const Results second = saved(body);
    return find_changes(Analysis(first), Analysis(second)).changes.at(0);
  };
  EXPECT_EQ(change_to("y[i] = x[i] * (1.0f / 3);").output_changed, false);
  const Change other = change_to("y[i] = i == 77 ? 0.5f : x[i] / 3;");
  EXPECT_EQ(other.kind, ChangeKind::output_changed);
  EXPECT_FALSE(other.time);
  EXPECT_EQ(change_to("").kind, ChangeKind::broken);
  // The second time, from their summaries.
  for (int pass = 0; pass < 2; ++pass) {
    const std::vector<HistoryEntry> runs = history.entries();
    EXPECT_TRUE(output_changed(runs.at(0), runs.at(3)));
    EXPECT_TRUE(output_changed(runs.at(1), runs.at(3)));
    EXPECT_FALSE(output_changed(runs.at(2), runs.at(3)));
  }
}

TEST_F(Verdicts, CompareNamesLaunchesThatDiffer) {
  const auto with = [&](const std::string& more) {
    return on_builtin(experiment("kernel void k(global float* y, float a) { y[get_global_id(0)] = a; }",
                                 twice_buffers + variant("k", more)));
  };
  const Results before = with("args.a = 1");
  const Results after = with("args.a = 2\nlocal = [32]");
  const Changes changes = find_changes(Analysis(before), Analysis(after));
  EXPECT_THAT(conclude(Analysis(before), Analysis(after), changes).warnings,
              Contains(testing::AllOf(HasSubstr("the argument a went from 1 to 2"),
                                      HasSubstr("the local size went from auto to 32"))));
}

TEST_F(Verdicts, AWinnerOnTheBuiltInDeviceIsAlsoMeasuredWithoutSpecialising) {
  EXPECT_GT(on_builtin(kernels({{"k", "y[i] = x[i];"}}, twice_buffers)).cells.at(0).unspecialised_ns, 0);
}

TEST_F(Verdicts, ABuiltInBuildIsCachedOnlyIfItsMachineCodeWas) {
  const auto cached = [&](const std::string& global) {
    const Experiment sized = experiment("kernel void k(global int* a) { a[get_global_id(0)] = 41; }",
                                        "buffers.a = { type = \"int\", count = 8 }\n"
                                        "variants = [{ kernel = \"k\", global = " +
                                            global + " }]");
    return on_builtin(sized).cells.at(0).build->cached;
  };
  EXPECT_EQ(cached("8"), false);
  EXPECT_EQ(cached("8"), true);
  EXPECT_EQ(cached("7"), false);
}

TEST_F(Verdicts, PoclsBuildsAreCachedOnlyWhenItsCacheServesThem) {
  const Experiment twice = experiment(twice_source, twice_buffers + variant("twice"));
  const auto cached = [&](const std::string& folder) {
    DriverSetting driver = pocl();
    driver.environment["POCL_CACHE_DIR"] = path(folder);
    return run(twice, {.drivers = {driver}}, {"pocl"}).cells.at(0).build->cached;
  };
  EXPECT_EQ(cached("one"), false);
  EXPECT_EQ(cached("one"), true);
  EXPECT_EQ(cached("other"), false);
}

}  // namespace
}  // namespace kl::test
