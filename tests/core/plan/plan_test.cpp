#include "core/plan/plan.h"

#include "core/formats/experiment_file.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

const Device cpu{.id = "cpu",
                 .machine = "m",
                 .compute_units = 6,
                 .global_memory_bytes = 1 << 30,
                 .max_allocation_bytes = 1 << 20,
                 .local_memory_bytes = 1024,
                 .max_work_group_size = 64,
                 .partitionable = true};

std::vector<Cell> plan(const std::string& toml) {
  return plan_cells(parse_experiment("format = 1\nsource = \"k.cl\"\n" + toml, "e.toml"), {cpu},
                    {{.name = "m", .memory_bytes = 1 << 30}});
}

std::vector<std::string> labels(const std::vector<Cell>& cells) {
  std::vector<std::string> texts;
  texts.reserve(cells.size());
  for (const Cell& cell : cells)
    texts.push_back(cell.variant + " " + to_string(cell.params()) +
                    (cell.status == Status::skipped ? " skipped" : ""));
  return texts;
}

TEST(Plan, AVariantIsSweptOnlyOverWhatItUses) {
  EXPECT_THAT(
      labels(
          plan("tuning = { side = [4, 8, 16, 32], wg = \"side * side\" }\nconstraints = [\"side != 32\"]\n" +
               variant("naive") + variant("tiled", "local = \"wg\""))),
      ElementsAre("naive ", "tiled side=4 wg=16", "tiled side=8 wg=64", "tiled side=16 wg=256 skipped"));
}

TEST(Plan, ComputeUnitsDoubleUpToTheDevicesOwn) {
  EXPECT_THAT(
      labels(plan("question = \"scaling\"\n" + variant("k"))),
      ElementsAre("k compute_units=1", "k compute_units=2", "k compute_units=4", "k compute_units=6"));
}

TEST(Plan, WhatDoesNotApplyIsSkippedWithItsReason) {
  EXPECT_EQ(plan(variant("k", "requires = [\"cl_x\"]")).at(0).message, "the device lacks cl_x");
  EXPECT_EQ(plan("flags.a = { options = \"\", devices = [\"gpu\"] }\n" + variant("k")).at(0).message,
            "it is only for gpu");
  EXPECT_THAT(plan("buffers.a = { type = \"int\", count = 1e6 }\n" + variant("k")).at(0).message,
              HasSubstr("limit for a buffer"));
}

TEST(Plan, LimitsAreRefusedByName) {
  const auto refusal = [](const std::string& toml) { return error_of([&] { plan(toml); }); };
  const std::string range = " = { from = 1, to = 400 }\n";
  EXPECT_THAT(refusal("problem.a" + range + "problem.b" + range + variant("k")),
              HasSubstr("limit of 100000"));
  EXPECT_THAT(refusal("problem.a" + range + "problem.b" + range + "problem.c" + range + variant("k")),
              HasSubstr("combinations"));
  EXPECT_THAT(refusal("buffers.a = { type = \"int\", shape = [\"2^32\", \"2^32\"] }\n" + variant("k")),
              HasSubstr("larger than the limit"));
  EXPECT_THAT(refusal(variant("k", "repeat = 1e9")), HasSubstr("more launches than the limit"));
  EXPECT_THAT(refusal("constraints = [0]\n" + variant("k")), HasSubstr("no combination"));
}

TEST(Plan, ArgumentsMustFitTheSignature) {
  using Kind = KernelParameter::Kind;
  const auto bind = [](const std::string& args) {
    const Experiment experiment = parse_experiment(
        "format = 1\nsource = \"k.cl\"\n" + twice_buffers + variant("k", "args = " + args), "e.toml");
    return error_of([&] {
      Schedule(experiment, experiment.variants[0].steps, {})
          .bind({{"k", {{"x", Kind::global, "float", 4}, {"count", Kind::value, "uchar", 1}}}});
    });
  };
  EXPECT_EQ(bind("{ count = 255 }"), "no error");
  EXPECT_THAT(bind("{ count = 256 }"), HasSubstr("256 does not fit the type uchar"));
  EXPECT_THAT(bind("{ cuont = 1 }"), HasSubstr("did you mean 'count'?"));
  EXPECT_THAT(bind("{ count = \"y\" }"), HasSubstr("takes a number here"));
  EXPECT_THAT(bind("{}"), HasSubstr("'count' of k has no argument"));
  EXPECT_THAT(bind("[\"x\"]"), HasSubstr("takes 2 arguments"));
}

}  // namespace
}  // namespace kl::test
