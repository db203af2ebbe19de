#include "core/editing/own_copy.h"
#include "core/formats/experiment_file.h"
#include "core/formats/spirv_text.h"
#include "core/presentation/findings.h"
#include "core/run/launch/features.h"
#include "core/run/launch/watch.h"
#include "core/support/text.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

const std::string checked_buffers = R"(
buffers.x = { type = "float", count = 256, counting = [0, 1] }
buffers.y = { type = "float", count = 256, expected = { expression = "2 * i" } }
)";

class Sources : public Sandbox {
protected:
  /// The module that Clang makes of the source.
  std::string module(const std::string& source = twice_source) const {
    const std::string command = KL_CLANG " --target=spirv64v1.2 -cl-kernel-arg-info -c '" +
                                write("twice.cl", source) + "' -o '" + path("k.spv").string() + "'";
    EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
    return read_file(path("k.spv"));
  }

  Experiment from(const std::string& source) const {
    return load_experiment(write("module.toml", "format = 1\nsource = \"" + source + "\"\n" +
                                                    checked_buffers +
                                                    variant("twice", R"(args = ["x", "y"])")));
  }

  std::vector<Finding> findings_of(const std::string& body) const {
    const std::string source =
        "global float kept[256];\nvoid put(float* to, float value) { *to = value; }\n"
        "kernel void k(global float* x, global float* y) {\n  size_t i = get_global_id(0);\n" +
        body + "\n}";
    const std::string needs = "local = [64]\nrequires = [\"__opencl_c_subgroups\"]";
    const CheckResult result = Lab().check(experiment(source, twice_buffers + variant("k", needs))).at(0);
    EXPECT_THAT(result.coverage, HasSubstr("all 4 work-groups")) << result.message;
    return result.findings;
  }
};

TEST_F(Sources, ARequiredFeatureChoosesTheStandardAndSkipsDevicesThatLackIt) {
  const std::string source =
      "kernel void k(global float* x, global float* y) {\n"
      "  size_t i = get_global_id(0);\n"
      "  y[i] = 2 * (sub_group_broadcast(x[i], 0) + get_sub_group_local_id());\n"
      "  if (__OPENCL_C_VERSION__ != 300) y[i] = 0;\n}";
  const std::string toml = checked_buffers + variant("k", "requires = [\"__opencl_c_subgroups\"]");
  const Results results = run(experiment(source, toml));
  EXPECT_EQ(cell_of(results, "k").status, Status::ok) << cell_of(results, "k").message;
  const Results lacking =
      run(experiment(source, checked_buffers + variant("k", "requires = [\"__opencl_c_pipes\"]")));
  EXPECT_EQ(cell_of(lacking, "k").message, "the device lacks __opencl_c_pipes");
}

TEST_F(Sources, AWatchedRunFollowsSubGroupsGenericPointersAndProgramVariables) {
  const std::vector<Finding> none = findings_of(
      "  put(kept + i, work_group_reduce_add(x[i]));\n"
      "  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);\n"
      "  float* either = y;\n"
      "  to_global(either)[i] = kept[i ^ 1] + sub_group_scan_inclusive_add(x[i]);");
  EXPECT_THAT(none, IsEmpty()) << list_findings(none);
  const std::vector<Finding> beyond = findings_of("  put(y + i + 1, sub_group_reduce_max(x[i]));");
  EXPECT_THAT(list_findings(beyond), HasSubstr("writes y[256]"));
  const std::vector<Finding> race = findings_of("  kept[i] = x[i];\n  y[i] = kept[255 - i];");
  EXPECT_THAT(list_findings(race), HasSubstr("Data race on kept["));
}

TEST_F(Sources, ASpirvModuleRunsAsBinaryAndAsAssembly) {
  write("k.spvasm", disassemble_spirv(module(), "k.spv"));
  for (const char* source : {"k.spv", "k.spvasm"}) {
    const Results results = run(from(source));
    EXPECT_EQ(cell_of(results, "twice").status, Status::ok) << cell_of(results, "twice").message;
  }
}

TEST_F(Sources, ABareModuleGetsItsLaunchFromItsCode) {
  module(R"(kernel void k(global const float* in, global float* out, int a, int b, int c) {
      int x = get_global_id(0), y = get_global_id(1);
      if (x < b && y < a) out[y * c + x] = 2 * in[y * c + x];
    })");
  const Experiment guessed = Lab().open(path("k.spv"), {.flags = {""}}).at(0);
  std::vector<std::string> values;
  for (const Argument& argument : guessed.variants.at(0).steps.at(0).args)
    values.push_back(argument.values.at(0).text);
  EXPECT_THAT(values, ElementsAre(testing::_, testing::_, "height", "width", "width"));
  EXPECT_THAT(guessed.assumptions.back(), HasSubstr("stayed in bounds"));
}

TEST_F(Sources, ACopyOfAnExperimentHoldsTheSameModule) {
  const std::string original = module();
  const std::string copy = read_file(write_experiment(from("k.spv"), path("")).parent_path() / "k.spv");
  // The third word names the tool that wrote the module.
  EXPECT_EQ(copy.substr(0, 8), original.substr(0, 8));
  EXPECT_EQ(copy.substr(20), original.substr(20));
}

TEST_F(Sources, ADamagedModuleIsRefusedWithItsPlace) {
  write("k.spv", module().substr(0, 102));
  EXPECT_THAT(error_of([&] { from("k.spv"); }), HasSubstr("k.spv: the SPIR-V module is cut short"));
  write("k.spvasm", "OpCapability Kernel\nOpNonsense\n");
  const Results results = run(from("k.spvasm"));
  EXPECT_EQ(cell_of(results, "twice").status, Status::build_failed);
  EXPECT_THAT(cell_of(results, "twice").message, HasSubstr("k.spvasm:2:1"));
}

TEST_F(Sources, AFaultInAModuleNamesItsLineOfAssembly) {
  const std::string text = disassemble_spirv(module(), "k.spv");
  const std::string toml = std::string("format = 1\nsource = \"k.spv\"\n") +
                           "buffers.x = { type = \"float\", count = 256 }\n"
                           "buffers.y = { type = \"float\", count = 255 }\n" +
                           variant("twice", R"(args = ["x", "y"])");
  const CheckResult result = Lab().check(load_experiment(write("short.toml", toml))).at(0);
  ASSERT_EQ(result.findings.size(), 1) << result.message;
  EXPECT_THAT(split(text, '\n').at(result.findings[0].visit.location.line - 1), HasSubstr("OpStore"));
  EXPECT_EQ(result.findings[0].length, 255);
}

TEST(LackingFeature, IsAnUnknownBuiltInOfWhatTheDeviceDoesNotReport) {
  const auto reason = [](const char* log, const Device& device = {}) {
    return lacking_feature({.log = log}, device);
  };
  const char* const plain =
      "error: a.cl:2:1: oops\nerror: a.cl:3:31: use of undeclared identifier 'get_sub_group_id'";
  EXPECT_EQ(reason(plain), "the device lacks __opencl_c_subgroups, for get_sub_group_id");
  EXPECT_EQ(reason(plain, {.extensions = {"cl_khr_subgroups"}}), "");
  EXPECT_EQ(reason(plain, {.properties = {{"CL_DEVICE_OPENCL_C_FEATURES", "__opencl_c_subgroups"}}}), "");
  EXPECT_EQ(reason("ptxas fatal : Unresolved extern function 'sub_group_shuffle_up'"),
            "the device lacks cl_khr_subgroup_shuffle_relative, for sub_group_shuffle_up");
  EXPECT_EQ(reason("error: use of undeclared identifier 'sub_group_count'"), "");
}

}  // namespace
}  // namespace kl::test
