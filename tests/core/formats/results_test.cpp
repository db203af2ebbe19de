#include <cmath>

#include "core/formats/build_log.h"
#include "core/formats/experiment_file.h"
#include "core/formats/results_file.h"
#include "core/formats/settings_file.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

TEST(ResultsFile, KeepsEveryValue) {
  Results results{.experiments = {parse_experiment(full_experiment, "e.toml")}};
  results.experiments[0].data["b.npy"] = std::string("\0\xFF", 2);
  const auto build = std::make_shared<const Build>(
      Build{.log = "é\x1b", .cached = true, .listings = {{CodeLanguage::assembly, "ret"}}});
  results.cells.assign(2, {.experiment = "all",
                           .problem = {{"n", 0.1}},
                           .tuning = {{"wg", 8}},
                           .compute_units = 2,
                           .device = "d",
                           .status = Status::build_failed,
                           .build = build,
                           .check = {.buffers = {{.max_ulp = INFINITY, .worst_actual = NAN}}},
                           .samples_ns = {1.5}});
  const std::string text = to_json_text(results);
  const Results read = parse_results("\xEF\xBB\xBF" + text, "r.json");
  EXPECT_EQ(to_json_text(read), text);
  EXPECT_EQ(read.cells[1].tuning, results.cells[1].tuning);
  EXPECT_EQ(read.cells[1].compute_units, 2);
  EXPECT_EQ(read.cells[1].build->listings.at(0).text, "ret");
  EXPECT_TRUE(std::isinf(read.cells[1].check.max_ulp()));
  EXPECT_EQ(read.experiments[0].data, results.experiments[0].data);
  EXPECT_EQ(text.find("\"ret\""), text.rfind("\"ret\""));
}

TEST(ResultsFile, RefusesWhatItCannotRead) {
  const auto error = [](const std::string& text) { return error_of([&] { parse_results(text, "r.json"); }); };
  EXPECT_THAT(error(R"({"format": 2, "cells": 3})"), HasSubstr("r.json: results format 2 is newer"));
  EXPECT_EQ(error(R"({"format": 1.0, "cells": [], "machines": [{"cpu_threads": 2.0}]})"), "no error");
  EXPECT_THAT(error("[]"), HasSubstr("not a Kernel Lab results file"));
  EXPECT_THAT(error(R"({"format": 1, "cells": [{"samples_ns": ["fast"]}]})"),
              HasSubstr("cells[0].samples_ns: expected a number"));
  EXPECT_THAT(error(std::string(100000, '[')), HasSubstr("nested deeper"));
}

/// A file of each released format stays here for good.
TEST(ResultsFile, ReadsFormat1) {
  const Results results = load_results(KL_TESTS_FOLDER "/core/formats/format-1/results.json");
  const Cell& cell = cell_of(results, "twice");
  EXPECT_EQ(cell.status, Status::ok);
  EXPECT_EQ(to_string(cell.params()), "n=256 wg=64");
  EXPECT_EQ(cell.check.against, Reference::expected);
  EXPECT_EQ(cell.turns.size(), 3U);
  EXPECT_EQ(to_toml(results.experiments.at(0)),
            to_toml(load_experiment(KL_TESTS_FOLDER "/core/formats/format-1/twice.toml")));
  EXPECT_EQ(load_settings(KL_TESTS_FOLDER "/core/formats/format-1/settings.toml").hosts.at(0).launcher,
            Launcher::slurm);
}

TEST(Diagnostics, AreReadFromEachDriversLog) {
  const std::vector<Diagnostic> found = parse_diagnostics(
      "<kernel>:3:5: warning: unused\n  int a: 1;\n"
      "error: /tmp/tempfile_x.cl:7:2 <Spelling=h.h:1:9>: from a macro\n"
      "dir/h.h:9:1: fatal error: gone\n"
      "r.f90:4:6:\n\n    4 | y = z\nError: no type\n1 error generated.\n",
      "k.cl");
  EXPECT_THAT(found, ElementsAre(Diagnostic{Severity::warning, {"k.cl", 3, 5}, "unused"},
                                 Diagnostic{Severity::error, {"k.cl", 7, 2}, "from a macro"},
                                 Diagnostic{Severity::error, {"dir/h.h", 9, 1}, "gone"},
                                 Diagnostic{Severity::error, {"r.f90", 4, 6}, "no type"}));
}

}  // namespace
}  // namespace kl::test
