#include <random>

#include "core/formats/results_file.h"
#include "core/support/text.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

class DriverFaults : public Sandbox {
protected:
  /// Two cells on each device.
  Results run_with(const std::vector<DriverSetting>& drivers, double timeout = 200,
                   std::vector<std::string> devices = {}) {
    return run(
        experiment(twice_source, twice_buffers + variant("twice") + variant("twice", "name = \"twin\"")),
        {.drivers = drivers, .timeout_seconds = timeout}, std::move(devices));
  }
  bool struck() const { return std::filesystem::exists(path("bad.struck")); }
};

struct Site {
  std::string function;
  Stage stage;
};

const std::vector<Site> sites{{"clCreateContext", Stage::start},
                              {"clCreateCommandQueue", Stage::start},
                              {"clCreateProgramWithSource", Stage::build},
                              {"clBuildProgram", Stage::build},
                              {"clCreateKernel", Stage::build},
                              {"clCreateBuffer", Stage::allocate},
                              {"clEnqueueWriteBuffer", Stage::upload},
                              {"clSetKernelArg", Stage::arguments},
                              {"clEnqueueNDRangeKernel", Stage::launch},
                              {"clGetEventProfilingInfo", Stage::launch},
                              {"clEnqueueReadBuffer", Stage::download},
                              {"clReleaseProgram", Stage::release}};

TEST_F(DriverFaults, ACrashOrAnErrorAtEachStageCostsOneCell) {
  for (const Site& site : sites) {
    for (const std::string kind : {"crash", "error"}) {
      SCOPED_TRACE(site.function + " " + kind);
      const Results results = run_with({faulty("bad", site.function + " " + kind + " 1")}, 200, {"bad"});
      const Cell& cell = cell_of(results, "twice", "bad");
      EXPECT_EQ(cell.status, kind == "crash"              ? Status::crashed
                             : site.stage == Stage::build ? Status::build_failed
                                                          : Status::launch_failed);
      EXPECT_EQ(cell.stage, site.stage);
      EXPECT_THAT(cell.message, HasSubstr(kind == "crash" ? "SIGSEGV" : "CL_OUT_OF_HOST_MEMORY"));
      EXPECT_EQ(cell.cl_error, kind == "crash" ? "" : "CL_OUT_OF_HOST_MEMORY");
      EXPECT_THAT(cell_of(results, "twin", "bad"), HasStatus(Status::ok));
    }
  }
  EXPECT_TRUE(no_process_is_left());
  EXPECT_THAT(temporary_files(), IsEmpty());
}

TEST_F(DriverFaults, AHangIsATimeOutAtItsStage) {
  const Results results = run_with({faulty("bad", "clCreateProgramWithSource hang 1")}, 1, {"bad"});
  EXPECT_THAT(results.cells[0], HasStatus(Status::timeout));
  EXPECT_EQ(results.cells[0].stage, Stage::build);
  EXPECT_TRUE(no_process_is_left());
}

TEST_F(DriverFaults, RubbishOnTheOutputsIsHarmlessAndBounded) {
  const Results results = run_with({faulty("bad", "clEnqueueNDRangeKernel rubbish 1")});
  EXPECT_THAT(results.cells, Each(HasStatus(Status::ok)));
  const std::string& printed = cell_of(results, "twice", "bad").printed;
  EXPECT_THAT(printed, HasSubstr("cut here"));
  EXPECT_LT(printed.size(), 2U << 20);
  EXPECT_EQ(parse_results(to_json_text(results), "r.json").cells.size(), 4U);
}

TEST_F(DriverFaults, RubbishInTheChannelEndsTheWorker) {
  const Results results = run_with({faulty("bad", "clBuildProgram garble 1")});
  EXPECT_THAT(cell_of(results, "twice", "bad"), HasStatus(Status::crashed));
  EXPECT_THAT(cell_of(results, "twin", "bad"), HasStatus(Status::ok));
}

TEST_F(DriverFaults, ALyingClockIsReplacedByTheHosts) {
  for (const char* nanoseconds : {"0", "9e12"}) {
    const Cell cell =
        run_with({faulty("bad", std::string("clGetEventProfilingInfo lie ") + nanoseconds)}, 200, {"bad"})
            .cells[0];
    EXPECT_THAT(cell.warnings, ElementsAre(HasSubstr("host's clock")));
    EXPECT_THAT(cell.samples_ns, Each(testing::AllOf(testing::Gt(0), testing::Lt(1e11))));
  }
}

TEST_F(DriverFaults, AFaultInDiscoveryIsListedWithItsReason) {
  for (const auto& [fault, reason] : {std::pair{"load crash 1", "SIGSEGV"}, {"load exit 1", "status 3"}}) {
    const Inventory inventory = Lab({.drivers = {faulty("bad", fault)}}).discover();
    ASSERT_EQ(inventory.problems.size(), 1U);
    EXPECT_THAT(inventory.problems[0].reason, HasSubstr(reason));
    EXPECT_NE(inventory.find("builtin"), nullptr);
  }
}

TEST_F(DriverFaults, TwoDriversThatDisagreeAreDisputed) {
  const Results results = run_with({faulty("bad", "clEnqueueReadBuffer miscompute 1")});
  EXPECT_THAT(results.cells, Each(HasStatus(Status::disputed)));
  EXPECT_NEAR(results.cells[0].check.max_absolute(), 1, 1e-6);
}

TEST_F(DriverFaults, TwoDriversOutvoteOne) {
  const Results results =
      run_with({faulty("bad", "clEnqueueReadBuffer miscompute 1"), faulty("good", "none")});
  for (const Cell& cell : results.cells)
    EXPECT_THAT(cell, HasStatus(cell.device == "bad" ? Status::wrong : Status::ok));
  EXPECT_THAT(
      cell_of(results, "twice", "bad").message,
      HasSubstr("1 of 256 numbers in 'y' differ from 'twice', 'twin' on builtin, good; the worst is y[0]"));
}

/// KL_FAULT_RUNS=1000 makes this the long suite.
TEST_F(DriverFaults, SeededFaultsCostAtMostOneCell) {
  const int runs = repeats("KL_FAULT_RUNS", 8);
  for (int seed = 0, injected = 0; injected < runs; ++seed) {
    std::mt19937 random(seed);
    const std::string kind = std::array{"crash", "exit", "error", "garble"}[random() % 4];
    const std::string function = sites[random() % sites.size()].function;
    const unsigned calls = 1U << random() % 6;
    const std::string fault = join({function, kind, std::to_string(1 + random() % calls)}, " ");
    SCOPED_TRACE(fault);
    const Results results = run_with({faulty("bad", fault)});
    injected += struck();
    const auto failed =
        std::ranges::count_if(results.cells, [](const Cell& cell) { return cell.status != Status::ok; });
    // The C++ bindings drop the error of a release that nobody asked for.
    ASSERT_TRUE(failed == (struck() ? 1 : 0) || (failed == 0 && function == "clReleaseProgram"))
        << testing::PrintToString(results.cells);
    for (const Cell& cell : results.cells)
      ASSERT_TRUE(cell.status == Status::ok ? cell.turns.size() >= 3 : cell.device == "bad");
    ASSERT_TRUE(no_process_is_left());
  }
  EXPECT_THAT(temporary_files(), IsEmpty());
}

}  // namespace
}  // namespace kl::test
