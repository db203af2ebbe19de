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
                   "options = \"-cl-std=CL3.0\"\nproblem.n = 64" + buffers +
                       "variants = [{ kernel = \"k\", global = [1024], local = [" + local + "] }]"),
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
  const Profile vectors = profile("vstore4(2 * vload4(i, x), i, y);");
  EXPECT_EQ(vectors.totals.global_store_requests, 32U);
  EXPECT_THAT(vectors.advice, IsEmpty());
  EXPECT_EQ(profile("vstore4(2 * vload4(i, x + 1), i, y);").totals.global_load_requests, 4 * 32U);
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
  EXPECT_EQ(kernel.limiter, KernelProfile::Limiter::local_memory);
  EXPECT_EQ(kernel.occupancy, 0.25);
  EXPECT_THAT(error_of([&] { profile("", "sm_13"); }), HasSubstr("expected one of sm_75"));
}

TEST_F(Profiles, LlvmTakesPrivateArraysGenericPointersAndSubGroups) {
  const std::string body = R"(float own[8];
for (int k = 0; k < 8; ++k) own[k] = x[i + k];
const float* any = i % 3 == 0 ? (const float*)own + i % 8 : (const float*)x;
y[i] = sub_group_reduce_add(*any) + sub_group_scan_inclusive_max((long)i) + (to_global(any) != 0);)";
  const KernelProfile amd = profile(body, "gfx942").kernels.at(0);
  EXPECT_EQ(amd.figures_from, "LLVM");
  EXPECT_THAT(amd.assembly, HasSubstr("ds_bpermute"));
  EXPECT_THAT(profile(body).kernels.at(0).assembly, HasSubstr("shfl.sync"));
}

TEST_F(Profiles, ImagesHaveBytesAndRegisters) {
  const Profile blur =
      lab.profile(experiment(R"(kernel void k(read_only image2d_t in, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, at) + read_imagef(in, CLK_ADDRESS_CLAMP, at + 1));
})",
                             R"(images.in = { shape = [32, 8], value = 1 }
images.out = { shape = [32, 8] }
variants = [{ kernel = "k", global = [32, 8] }])"),
                  nullptr, "gfx1100")
          .at(0);
  EXPECT_EQ(blur.distinct_bytes, 2 * 32 * 8 * 16U);
  EXPECT_EQ(blur.kernels.at(0).figures_from, "LLVM");
}

TEST_F(Profiles, AStoreInALoopIsNamed) {
  EXPECT_EQ(first_advice(profile("for (int k = 0; k < n; ++k)\n  y[i] += x[k];")),
            std::pair(AdviceKind::repeated_reads, 4));
}

TEST_F(Profiles, AGroupsFirstItemMayDoALittleMore) {
  const auto sum_of = [&](const std::string& count) {
    return profile(R"(local float t[256];
t[l] = sub_group_reduce_add(x[i]);
barrier(CLK_LOCAL_MEM_FENCE);
if (l == 0) {
  float sum = 0;
  for (int k = 0; k < )" +
                   count + "; ++k) sum += t[k];\n  y[i] = sum;\n}");
  };
  EXPECT_THAT(sum_of("get_num_sub_groups()").advice, IsEmpty());
  EXPECT_THAT(sum_of("256").advice.at(0).text, HasSubstr("as in a tree"));
}

TEST_F(Profiles, CommonGoodKernelsGetNoAdvice) {
  for (const char* body : {"y[i] = x[i] * x[i / n] + x[i % n];", "y[i] = hypot(x[2 * i], x[2 * i + 1]);",
                           "y[i] = x[(int)(i * 2654435761u >> 16)];",
                           "float sum = work_group_reduce_add(x[i]);\nif (l == 0) y[i / 256] = sum;",
                           "y[i] = work_group_scan_inclusive_add(x[i]);"}) {
    for (const Advice& advice : profile(body).advice) ADD_FAILURE() << body << ": " << advice.text;
  }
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

TEST(ComparedProfiles, CountsExplainOnlyCellsOfOneFlagSet) {
  const auto timed = [](const char* name, std::uint64_t instructions, double plain_ns,
                        double unoptimised_ns) {
    Profile profile{.variant = name, .status = Status::ok, .totals = {.instructions = instructions}};
    profile.lines = {{.counts = profile.totals}};
    profile.modelled_ns = profile.limits_ns[static_cast<std::size_t>(Limit::instructions)] = plain_ns;
    profile.measured = {{"gpu", "default", true, plain_ns}, {"gpu", "unoptimised", true, unoptimised_ns}};
    return profile;
  };
  EXPECT_THAT(compare_profiles({timed("long", 200, 20, 900), timed("short", 100, 10, 900)}),
              ElementsAre(HasSubstr("long is 2.00× slower than short on gpu (default)")));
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
