#include <regex>

#include "core/analysis/analysis.h"
#include "core/presentation/findings.h"
#include "core/presentation/sentences/conclusions.h"
#include "core/run/launch/watch.h"
#include "core/support/text.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

using testing::AllOf;

class Checking : public Sandbox {
protected:
  Experiment planted() const {
    std::string toml = R"(
buffers.x = { type = "float", count = 256, random = [1, 2] }
buffers.y = { type = "int", count = 256 }
)";
    const std::regex kernel(R"(kernel void (\w+))");
    for (std::sregex_iterator each(faults.begin(), faults.end(), kernel); each != std::sregex_iterator();
         ++each)
      toml += variant((*each)[1], "local = [64]");
    return experiment(faults, toml);
  }

  /// The one finding of a kernel `k` with `twice_buffers`.
  Finding only_finding(const std::string& source, const std::string& more = "local = [64]") const {
    const std::vector<CheckResult> results =
        Lab().check(experiment(source, twice_buffers + variant("k", more)));
    EXPECT_EQ(results.at(0).findings.size(), 1U) << results[0].message << list_findings(results[0].findings);
    return results[0].findings.at(0);
  }

  const std::string faults = read_file(KL_TESTS_FOLDER "/core/run/inspect/faults.cl");
};

TEST_F(Checking, EveryPlantedFaultIsFoundOnItsLineAndNothingElseIs) {
  std::set<std::pair<int, std::string>> wanted;
  const std::vector<std::string> lines = split(faults, '\n');
  for (int line = 0; line < std::ssize(lines); ++line) {
    const std::size_t comment = lines[line].find(";  // ");
    if (comment != std::string::npos) wanted.emplace(line + 1, lines[line].substr(comment + 6));
  }
  ASSERT_GE(wanted.size(), 30U);
  std::set<std::pair<int, std::string>> found;
  for (const CheckResult& result : Lab().check(planted())) {
    EXPECT_EQ(result.status, result.findings.empty() ? Status::ok : Status::wrong)
        << result.cell.variant << ": " << result.message;
    EXPECT_THAT(result.coverage, HasSubstr("all 4 work-groups")) << result.cell.variant;
    for (const Finding& finding : result.findings)
      found.emplace(finding.visit.location.line, to_string(finding.kind));
  }
  EXPECT_THAT(found, testing::ContainerEq(wanted));
}

TEST_F(Checking, ItFindsAllThatOclgrindFinds) {
  const Experiment all = planted();
  const std::string log = path("oclgrind.log");
  Lab lab({.drivers = {{"/usr/lib/oclgrind/liboclgrind-rt-icd.so",
                        "oclgrind",
                        {{"OCLGRIND_DATA_RACES", "1"},
                         {"OCLGRIND_UNINITIALIZED", "1"},
                         {"OCLGRIND_LOG", log},
                         {"OCLGRIND_MAX_ERRORS", "1000000"}}}}});
  ASSERT_NE(lab.discover().find("oclgrind"), nullptr) << "Oclgrind is not installed";
  std::size_t confirmed = 0;
  for (const CheckResult& ours : lab.check(all)) {
    const std::string& name = ours.cell.variant;
    // Oclgrind also reports, or never ends, some of the kernels that have no fault.
    if (faults.find("void " + name + "(") > faults.find("These have no fault")) continue;
    error_of([&] { lab.outputs(all, {.variant = name, .device = "oclgrind", .flags = "-cl-opt-disable"}); });
    if (!contains_word(read_file(log), name)) continue;
    ++confirmed;
    EXPECT_THAT(ours.findings, Not(IsEmpty())) << name;
  }
  EXPECT_GE(confirmed, 25U);
}

TEST_F(Checking, ARaceNamesBothLinesBothItemsTheMemoryAndTheIndex) {
  const Finding race = only_finding(
      "kernel void k(global float* x, global float* y) {\n"
      "  if (get_global_id(0) == 3) x[7] = 0;\n"
      "  if (get_global_id(0) == 200) y[0] = x[7];\n}");
  EXPECT_EQ(race.message,
            "Data race on x[7]: work-item 200 reads it at line 3, and work-item 3 writes it at line 2, from "
            "another work-group.");
  EXPECT_EQ(race.visit.location.file, "k.cl");
}

TEST_F(Checking, AnAccessOutOfBoundsGivesItsIndexAndIsCounted) {
  EXPECT_EQ(only_finding("kernel void k(global float* x, global float* y) { y[get_global_id(0)] = "
                         "x[get_global_id(0) + 10]; }")
                .message,
            "Out of bounds: work-item 246 reads x[256], but x has 256 elements of global memory (10 times).");
}

TEST_F(Checking, ALocalArgumentHasItsOwnBounds) {
  const Finding finding = only_finding(
      "kernel void k(local int2* a, local int* b) { a[get_local_id(0)] = 1; b[get_local_id(0)] = 2; }",
      "local = [64]\nargs = [{ local_bytes = 504 }, { local_bytes = 256 }]");
  EXPECT_THAT(finding.message, HasSubstr("writes a[63], but a has 63 elements of local memory"));
}

TEST_F(Checking, OneBufferUnderTwoNamesRacesWithItself) {
  EXPECT_EQ(only_finding("kernel void k(global const float* a, global float* b) { b[get_global_id(0)] = "
                         "a[255 - get_global_id(0)]; }",
                         "args = [\"x\", \"x\"]")
                .kind,
            FindingKind::race);
}

TEST_F(Checking, ImagesAreBoundedOnlyWhereTheSamplerDoesNotClamp) {
  const std::string source = R"(kernel void k(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = read_imagef(in, CLK_ADDRESS_CLAMP_TO_EDGE, at - 1) + read_imagef(in, at);
  write_imagef(out, at + (int2)(SHIFT, 0), sum);
})";
  const auto findings = [&](const std::string& shift) {
    return Lab()
        .check(experiment(source, "defines.SHIFT = " + shift + R"(
images.in = { order = "RGBA", channel = "float", shape = [8, 4], value = 1 }
images.out = { order = "RGBA", channel = "float", shape = [8, 4] }
variants = [{ kernel = "k", global = [8, 4] }])"))
        .at(0);
  };
  EXPECT_EQ(findings("0").status, Status::ok) << findings("0").message;
  EXPECT_THAT(findings("1").findings.at(0).message,
              HasSubstr("writes the image out at coordinate 8, on a side of 8 pixels"));
}

TEST_F(Checking, APixelRacesAndIsUnsetOnlyInTheChannelsThatItHas) {
  const auto findings = [&](const std::string& order, const std::string& at, const std::string& red) {
    const std::string source =
        "kernel void k(write_only image2d_t out) {\n  int i = get_global_id(0);\n  float4 colour;\n  "
        "colour.x = " +
        red + ";\n  write_imagef(out, (int2)(" + at + ", 0), colour);\n}";
    const std::string toml = "images.out = { order = \"" + order +
                             "\", shape = [8, 4] }\nvariants = [{ kernel = \"k\", global = [8] }]";
    const CheckResult result = Lab().check(experiment(source, toml)).at(0);
    return result.status == Status::ok ? "none" : result.message + list_findings(result.findings);
  };
  EXPECT_EQ(findings("R", "i", "i"), "none");
  EXPECT_EQ(findings("R", "i / 2", "i / 2"), "none");
  EXPECT_THAT(findings("R", "i / 2", "i"), HasSubstr("Data race on out[0]: work-item 1 writes"));
  EXPECT_THAT(findings("RG", "i", "i"), HasSubstr("a value from colour"));
}

TEST_F(Checking, AMissingBarrierIsOneFault) {
  EXPECT_EQ(only_finding("kernel void k(global float* y) {\n  local float t[64];\n  t[get_local_id(0)] = 1;\n"
                         "  y[get_global_id(0)] = t[63 - get_local_id(0)];\n}")
                .kind,
            FindingKind::race);
}

TEST_F(Checking, AnEndlessLoopEndsWithTheBudget) {
  const Experiment endless =
      experiment("kernel void k(global float* x) { while (x[0] > 0) x[1 + get_global_id(0) % 1] = 3; }",
                 twice_buffers + variant("k"));
  EXPECT_THAT(Lab().check(endless, nullptr, {.budget_seconds = 0.05}).at(0).message, HasSubstr("endless"));
}

TEST_F(Checking, ALaunchThatIsCutShortStillFeedsTheNext) {
  // If `fill` were left half done, `follow` would go out of bounds.
  const Experiment chain = experiment(R"(
kernel void fill(global int* y) {
  int i = get_global_id(0), sum = 0;
  for (int k = 0; k < 1000; ++k) sum += y[i] & k & 1;
  y[i] += sum - 499;
}
kernel void follow(global int* y, global int* z) { z[get_global_id(0)] = y[y[get_global_id(0)]]; })",
                                      R"(
buffers.y = { type = "int", count = 262144, value = -1 }
buffers.z = { type = "int", count = 262144 }
[[variants]]
name = "chain"
steps = [{ kernel = "fill", global = [262144], local = [16] }, { kernel = "follow", global = [262144] }])");
  const CheckResult result = Lab().check(chain, nullptr, {.budget_seconds = 0.2}).at(0);
  EXPECT_EQ(result.status, Status::ok) << list_findings(result.findings);
  EXPECT_THAT(result.coverage, AllOf(HasSubstr("in 2 of 2 launches"), Not(HasSubstr("all"))));
}

TEST_F(Checking, ReachesGoBeyondTheBuffer) {
  const Experiment wide = experiment(
      "kernel void k(global float* x, global float* y) { y[2 * get_global_id(0) + 4] = "
      "x[(int)get_global_id(0) - 3]; }",
      twice_buffers + variant("k"));
  Fleet fleet({});
  fleet.connect({}, {}, false);
  ProblemData data(wide, {}, {});
  const Watched seen =
      watch_cell({fleet, {}, 60}, data, {.variant = "k"}, {.use = WatchRequest::Use::bounds});
  ASSERT_EQ(seen.reaches.size(), 2U) << seen.message;
  EXPECT_EQ(std::pair(seen.reaches[0].read.begin, seen.reaches[0].read.end), std::pair(-12L, 4 * 253L));
  EXPECT_TRUE(seen.reaches[0].written.empty());
  EXPECT_EQ(std::pair(seen.reaches[1].written.begin, seen.reaches[1].written.end), std::pair(16L, 4 * 515L));
}

TEST_F(Checking, ARunTakesTheTickFromARightAnswerWithARace) {
  const std::string source = twice_source + R"(kernel void lucky(global const float* x, global float* y) {
  local int last;
  last = get_local_id(0);
  y[get_global_id(0)] = 2 * x[get_global_id(0)];
})";
  const auto results_with = [&](const std::string& top, const std::string& more) {
    return run(experiment(source, top + R"(
buffers.x = { type = "float", count = 256, value = 3 }
buffers.y = { type = "float", count = 256, expected = { value = 6 } }
)" + variant("twice") + variant("lucky", more)));
  };
  const Results racy = parse_results(to_json_text(results_with("", "")), "r.json");
  const Analysis analysis(racy);
  EXPECT_EQ(analysis.mark(0), Mark::correct);
  EXPECT_EQ(analysis.mark(1), Mark::doubtful);
  EXPECT_EQ(analysis.winner(1), 0U);
  EXPECT_THAT(conclude(analysis, racy.cells[0].experiment).sentences.at(0),
              HasSubstr("lucky has a data race in last at k.cl:4"));
  EXPECT_THAT(describe_checking(analysis, {0, 1}), HasSubstr("all kernel cells, in all their work-groups"));

  const Results meant = results_with("", "intended_races = [\"last\"]");
  EXPECT_EQ(Analysis(meant).mark(1), Mark::correct);
  EXPECT_EQ(results_with("measure.check = 0", "").cells[1].inspection, nullptr);
}

}  // namespace
}  // namespace kl::test
