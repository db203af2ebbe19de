#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

using Checking = Sandbox;

MATCHER_P2(IsFinding, line, text, "") {
  return arg.location.file == "k.cl" && arg.location.line == line &&
         arg.message.find(text) != std::string::npos;
}

TEST_F(Checking, EachKindOfFaultLandsOnItsLine) {
  const Experiment faults =
      experiment(twice_source +
                     "kernel void past(global float* x, global float* y) { y[get_global_id(0)] = "
                     "x[get_global_id(0) + 1]; }\n"
                     "kernel void race(global float* y) { y[0] += get_global_id(0); }\n"
                     "kernel void split() { if (get_local_id(0) < 3) barrier(CLK_LOCAL_MEM_FENCE); }\n"
                     "kernel void unset(global float* y) { float u[2]; u[0] = 1; y[get_global_id(0)] = "
                     "u[get_global_id(0) & 1]; }\n",
                 twice_buffers + variant("twice") + variant("past") + variant("race") + variant("split") +
                     variant("unset"));
  const std::vector<CheckResult> results = Lab({.timeout_seconds = 200}).check(faults);
  ASSERT_EQ(results.size(), 5U);
  EXPECT_EQ(results[0].status, Status::ok);
  EXPECT_THAT(results[0].coverage, HasSubstr("8 work-groups"));
  EXPECT_THAT(results[1].findings, testing::Contains(IsFinding(2, "Invalid read")));
  EXPECT_THAT(results[2].findings, testing::Contains(IsFinding(3, "data race")));
  EXPECT_THAT(results[3].findings, testing::Contains(IsFinding(4, "divergence")));
  EXPECT_THAT(results[4].findings, testing::Contains(IsFinding(5, "Uninitialized")));
  EXPECT_EQ(results[4].status, Status::wrong);
}

}  // namespace
}  // namespace kl::test
