#include "core/analysis/analysis.h"
#include "core/presentation/profile_text.h"
#include "core/run/inspect/registers.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

const std::string buffers = R"(
buffers.x = { type = "float", count = 65536, random = [1, 2] }
buffers.y = { type = "float", count = 65536 }
)";

class Profiles : public Sandbox {
protected:
  /// Of 1,024 work-items, which are 32 warps. The body starts on line 3.
  Profile profile(const std::string& body, const std::string& gpu = "sm_90",
                  const std::string& local = "256") {
    const std::vector<Profile> profiles = lab.profile(
        experiment("kernel void k(global const float* x, global float* y, int n) {\n  int i = "
                   "get_global_id(0), l = get_local_id(0);\n" +
                       body + "\n}",
                   "problem.n = 64" + buffers + "variants = [{ kernel = \"k\", global = [1024], local = [" +
                       local + "] }]"),
        nullptr, gpu);
    EXPECT_EQ(profiles.at(0).status, Status::ok) << profiles[0].message;
    return profiles[0];
  }

  static std::pair<AdviceKind, int> first_advice(const Profile& profile) {
    return {profile.advice.at(0).kind, profile.advice[0].location.line};
  }

  Lab lab;
};

TEST_F(Profiles, SectorsFollowFromTheAddresses) {
  const Profile plain = profile("y[i] = x[i] + x[i + 1] + x[0];");
  EXPECT_EQ(plain.totals.global_load_requests, 3 * 32U);
  EXPECT_EQ(plain.totals.global_load_sectors, (4 + 5 + 1) * 32U);
  EXPECT_EQ(plain.totals.global_store_sectors, 4 * 32U);
  EXPECT_EQ(plain.totals.flops, 2 * 1024U);
  EXPECT_EQ(plain.distinct_bytes, 2 * 4096U + 32);
  EXPECT_THAT(plain.advice, IsEmpty());

  const Profile wide = profile("((global float4*)y)[i] = ((global const float4*)x)[i];");
  EXPECT_EQ(wide.totals.global_load_requests, 32U);
  EXPECT_EQ(wide.totals.global_load_sectors, 16 * 32U);
  EXPECT_EQ(profile("y[i] = x[i] * x[i];").totals.global_load_requests, 32U);
  EXPECT_EQ(profile("y[i] = x[i];", "gfx942").totals.global_load_requests, 16U);
}

TEST_F(Profiles, AStrideIsNamedOnItsLine) {
  const Profile strided = profile("float value = x[i * n];\ny[i] = value;");
  EXPECT_EQ(first_advice(strided), std::pair(AdviceKind::uncoalesced, 3));
  EXPECT_THAT(strided.advice[0].text,
              HasSubstr("line 3 reads x with a stride of 256 bytes: 32 sectors a request where 4 would do"));
}

TEST_F(Profiles, LanesThatSkipATurnDoNotJoinAnother) {
  // Even lanes load in turns 0 and 2, and odd ones in turn 1: three requests of half a warp.
  const Profile turns = profile(
      "float sum = 0;\nfor (int k = 0; k < n - 61; ++k)\n  if ((i + k) % 2 == 0) sum += x[k * 1024 + "
      "i];\ny[i] = sum;");
  EXPECT_EQ(turns.totals.global_load_requests, 3 * 32U);
  EXPECT_EQ(turns.totals.global_load_sectors, 3 * 4 * 32U);
  EXPECT_EQ(turns.totals.global_store_requests, 32U);
}

TEST_F(Profiles, BanksAreCounted) {
  const auto column = [&](const std::string& pitch) {
    return profile(
        "local float t[32][" + pitch +
            "];\nt[l / 32][l % 32] = x[i];\nbarrier(CLK_LOCAL_MEM_FENCE);\ny[i] = t[l % 32][l / 32];",
        "sm_90", "1024");
  };
  const Profile conflicting = column("32");
  EXPECT_EQ(conflicting.totals.local_store_wavefronts, 32U);
  EXPECT_EQ(conflicting.totals.local_load_wavefronts, 32 * 32U);
  EXPECT_EQ(first_advice(conflicting), std::pair(AdviceKind::bank_conflict, 6));
  const Profile padded = column("33");
  EXPECT_EQ(padded.totals.bank_conflicts, 0U);
  EXPECT_THAT(padded.advice, IsEmpty());
  EXPECT_THAT(describe_differences(conflicting, padded, true), HasSubstr("992 bank conflicts"));
}

TEST_F(Profiles, IdleLanesAreLaidToTheirBranch) {
  const auto branching = [&](const std::string& bit) {
    return profile("float v = x[i];\nif (i & " + bit +
                   ")\n  for (int k = 0; k < n; ++k) v = v * v + 1;\nelse\n  for (int k = 0; k < n; ++k) v = "
                   "v * 3 - k;\ny[i] = v;");
  };
  EXPECT_EQ(first_advice(branching("1")), std::pair(AdviceKind::divergence, 4));
  const Profile whole_warps = branching("32");
  EXPECT_EQ(whole_warps.totals.idle_lanes, 0U);
  EXPECT_THAT(whole_warps.advice, IsEmpty());
}

TEST_F(Profiles, AtomicsCollide) {
  const Profile counted = profile("atomic_add((global int*)y + (i & 1), i);");
  EXPECT_EQ(counted.totals.atomic_collisions, 30 * 32U);
  EXPECT_EQ(first_advice(counted), std::pair(AdviceKind::atomic_contention, 3));
}

TEST_F(Profiles, LlvmGivesAmdsRegistersAndOccupancy) {
  const KernelProfile kernel =
      profile("local float t[8192];\nt[l] = x[i];\nbarrier(CLK_LOCAL_MEM_FENCE);\ny[i] = sin(t[255 - l]);",
              "gfx942")
          .kernels.at(0);
  EXPECT_EQ(kernel.figures_from, "LLVM");
  EXPECT_GT(kernel.registers.value_or(0), 1U);
  EXPECT_THAT(kernel.assembly, HasSubstr("s_barrier"));
  EXPECT_EQ(kernel.limiter, "local memory");
  EXPECT_EQ(kernel.occupancy, 0.25);
  EXPECT_THAT(error_of([&] { profile("", "sm_13"); }), HasSubstr("expected one of sm_75"));
}

TEST_F(Profiles, TheBuiltInDriversTimeGoesToTheBusyLine) {
  const Profile busy =
      profile("float v = x[i];\nfor (int k = 0; k < 30 * n; ++k) v = v * 0.5f + 1;\ny[i] = v;");
  ASSERT_GT(busy.cpu_samples, 0U);
  EXPECT_EQ(std::ranges::max(busy.lines, {}, &LineProfile::cpu_share).location.line, 4);
}

TEST_F(Profiles, ARunWithPeaksCountsTheWorkThatNoTableGives) {
  Experiment plain = experiment(
      "kernel void k(global const float* x, global float* y) { y[get_global_id(0)] = 2 * x[get_global_id(0)] "
      "+ 1; }",
      "measure.peaks = true" + buffers + "variants = [{ kernel = \"k\", global = [65536] }]");
  const Cell cell = run(plain).cells.at(0);
  EXPECT_EQ(cell.flops, 2 * 65536);
  EXPECT_EQ(cell.bytes, 8 * 65536);
}

TEST(PtxasLog, GivesEachKernelItsOwnFigures) {
  const std::string log =
      "ptxas info    : Compiling entry function 'a' for 'sm_90'\n    0 bytes stack frame, 0 bytes spill "
      "stores, 0 bytes spill loads\n"
      "ptxas info    : Used 12 registers, used 0 barriers\n"
      "ptxas info    : Compiling entry function 'ab' for 'sm_90'\n    80 bytes stack frame, 76 bytes spill "
      "stores, 76 bytes spill loads\n"
      "ptxas info    : Used 255 registers, used 1 barriers, 4096 bytes smem\n";
  KernelProfile kernel{.name = "ab"};
  ASSERT_TRUE(read_ptxas_log(log, kernel));
  EXPECT_EQ(kernel.registers, 255U);
  EXPECT_EQ(kernel.spill_bytes, 76U);
  kernel = {.name = "b"};
  EXPECT_FALSE(read_ptxas_log(log, kernel));
}

}  // namespace
}  // namespace kl::test
