#include "core/exchange/host_program.h"

#include "core/support/paths.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

using HostProgram = Sandbox;

TEST_F(HostProgram, NeedsNoneOfTheUsersFilesForAbsoluteIncludesLinksAndOffsets) {
  const std::string header = write("elsewhere/three.h", "#define THREE 3\nfloat scaled(float x);\n");
  write("scaled.cl", "#include <" + header + ">\nfloat scaled(float x) { return THREE * x; }");
  const Experiment linked = experiment("#include \"" + header + R"("
      kernel void k(global float* y, global float* upper, global int* none) {
        upper[get_global_id(0)] = scaled(y[get_global_id(0)]) + !none; })",
                                       R"(link = ["scaled.cl"]
      buffers.y = { type = "float", count = 512, value = 2, expected = { expression = "i < 256 ? 2 : 7" } }
      variants = [{ kernel = "k", global = [256], args = ["y", { value = "y", byte_offset = 1024 }, "null"] }])");
  const Results results = run(linked);
  ASSERT_THAT(results.cells, ElementsAre(HasStatus(Status::ok)));
  const Cell& cell = results.cells[0];
  write_host_program(results, cell, Lab().signatures(experiment_of_launch(results, cell)), {},
                     path("repeat"));
  std::filesystem::remove_all(path("elsewhere"));

  const ProcessResult built =
      run_process({.arguments = {"g++", "-std=c++17", "main.cpp", "-lOpenCL"}, .folder = path("repeat")});
  ASSERT_TRUE(built.succeeded) << built.output;
  write("vendors/builtin.icd", builtin_driver_path().string() + "\n");
  const ProcessResult ran =
      run_process({{path("repeat/a.out")}, {{"OCL_ICD_VENDORS", path("vendors/").string()}}, path("repeat")});
  EXPECT_TRUE(ran.succeeded);
  EXPECT_THAT(ran.output, HasSubstr("y: 0 of 512 numbers are wrong"));
}

}  // namespace
}  // namespace kl::test
