#include "core/data/npy.h"
#include "core/formats/experiment_file.h"
#include "core/formats/results_file.h"
#include "core/support/paths.h"
#include "core/support/stopwatch.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

using Running = Sandbox;

const std::string spin_source =
    "kernel void spin(volatile global float* y) { while (y[0] == 0) y[1] = 1; }\n";

TEST_F(Running, ABareKernelAgreesOnTwoDrivers) {
  write("inc/real.h", "#pragma once\ntypedef float real;\ntypedef struct { char tag; float3 at; } Point;\n");
  const std::string file = write(
      "two words/é.cl",
      "\xEF\xBB\xBF// caf\xE9\r\n#include \"../inc/real.h\"\r\n#include \"../inc/real.h\"\r\n"
      "kernel void k(global real* y, global const Point* p, global const int* index, real step, Point q, "
      "int n) {\r\n"
      "  int i = get_global_id(0);\r\n  if (i == 0) printf(\"n=%d\\n\", n);\r\n  y[i] += step * "
      "p[index[i]].at.y + q.at.z;\r\n}");
  Lab lab({.drivers = {pocl()}, .timeout_seconds = 200});
  const Results results = lab.run(lab.open(file, {.flags = {""}, .global = "512"}), {.budget_seconds = 0});
  ASSERT_EQ(results.cells.size(), 2U);
  for (const Cell& cell : results.cells) {
    ASSERT_THAT(cell, HasStatus(Status::ok));
    EXPECT_EQ(cell.check.against, Reference::vote);
    EXPECT_EQ(cell.check.buffers.at(0).compared, 512U);
    EXPECT_EQ(cell.printed, "n=512\n");
    EXPECT_EQ(cell.turns.size(), 3U);
    EXPECT_EQ(cell.build->cached, false);
    EXPECT_THAT(cell.build->code_hash, Not(IsEmpty()));
    EXPECT_EQ(cell.download.bytes, 2048U);
  }
  EXPECT_THAT(results.cells[0].build->specialised, HasSubstr("512"));
}

TEST_F(Running, AColdBuildHasNoCacheOfTheBuiltInDriversCode) {
  const Experiment plain = experiment("kernel void k(global int* a) { a[get_global_id(0)] = 1; }",
                                      R"(buffers.a = { type = "int", count = 4 }
                                         variants = [{ kernel = "k", global = 4 }])");
  Lab lab({.timeout_seconds = 200});
  const auto leaves_a_cache = [&](bool cold) {
    EXPECT_THAT(lab.run({plain}, {.budget_seconds = 0, .cold = cold}).cells,
                ElementsAre(HasStatus(Status::ok)));
    return std::filesystem::exists(path("XDG_CACHE_HOME") / "cpu");
  };
  EXPECT_FALSE(leaves_a_cache(true));
  EXPECT_TRUE(leaves_a_cache(false));
}

TEST_F(Running, BothDriversPlaceAnErrorInItsHeader) {
  write("h.h", "// one\n#if 0\n#include \"other.h\"\n#endif\nconstant int bad = nope;\n");
  write("other.h", "\n\n\n");
  const auto builds = Lab({.drivers = {pocl()}, .timeout_seconds = 200})
                          .build(load_source(write("k.cl", "\n#include \"h.h\"\n" + twice_source)));
  ASSERT_EQ(builds.size(), 2U);
  for (const BuildResult& build : builds) {
    EXPECT_EQ(build.status, Status::build_failed);
    EXPECT_THAT(build.message, HasSubstr("h.h:5:20: use of undeclared identifier 'nope'")) << build.device;
  }
}

TEST_F(Running, BrokenKernelsCostOnlyTheirOwnCells) {
  write("bad.cl", "kernel void bad() { nope }");
  const Results results = run(experiment(twice_source + R"(
      kernel void wild(global float* y) { *(volatile global float*)(8 + get_global_id(0)) = 1; }
      kernel void past(global const float* x, global float* y) { y[get_global_id(0) + 2] = 2 * x[get_global_id(0)]; }
      kernel void before(global float* x) { x[(long)get_global_id(0) - 1] = 0; }
      kernel void thrice(global const float* x, global float* y) { y[get_global_id(0)] = 3 * x[get_global_id(0)]; }
      kernel void idle(global float* y) {})",
                                         twice_buffers + variant("twice") + variant("wild") +
                                             variant("bad", "source = \"bad.cl\"") + variant("past") +
                                             variant("before") + variant("thrice") + variant("idle") +
                                             variant("twise") + variant("twice", "name = \"last\"")));
  EXPECT_THAT(results.cells,
              ElementsAre(HasStatus(Status::ok), HasStatus(Status::crashed), HasStatus(Status::build_failed),
                          HasStatus(Status::wrong), HasStatus(Status::wrong), HasStatus(Status::wrong),
                          HasStatus(Status::wrong), HasStatus(Status::launch_failed), HasStatus(Status::ok)));
  EXPECT_EQ(cell_of(results, "twice").check.against, Reference::vote);
  EXPECT_EQ(cell_of(results, "last").check.against, Reference::vote);
  EXPECT_THAT(cell_of(results, "past").message, HasSubstr("past the end of 'y', at indices 256 to 257"));
  EXPECT_THAT(cell_of(results, "before").message, HasSubstr("before the start of 'x', at index -1"));
  EXPECT_THAT(cell_of(results, "twise").message, HasSubstr("did you mean 'twice'?"));
}

TEST_F(Running, AKernelThatNeverEndsTimesOut) {
  const Results results =
      run(experiment(spin_source, twice_buffers + variant("spin")), {.timeout_seconds = 2});
  EXPECT_THAT(results.cells, ElementsAre(HasStatus(Status::timeout)));
}

TEST_F(Running, StoppingKeepsFinishedCellsAndResumingFinishesTheRest) {
  const Experiment sweep = experiment(
      "kernel void k(volatile global float* y, int n) { while (n == 2 && y[0] == 0) y[1] = 1; y[2] = n; }",
      "problem.n = [1, 2]\n" + twice_buffers + variant("k"));
  Lab lab({.timeout_seconds = 500});
  std::stop_source stop;
  std::jthread stopper;
  const RunObserver observer{.cell = [&](std::size_t, const Cell&, bool finished) {
    if (!finished) return;
    EXPECT_THAT(load_results(path("r.json")).cells[0], HasStatus(Status::ok));
    stopper = std::jthread([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      stop.request_stop();
    });
  }};
  const Results stopped =
      lab.run({sweep}, {.budget_seconds = 0, .save_to = path("r.json")}, observer, stop.get_token());
  EXPECT_FALSE(stopped.complete);
  ASSERT_THAT(stopped.cells, ElementsAre(HasStatus(Status::ok), HasStatus(Status::cancelled)));

  Experiment grown = sweep;
  apply_overrides(grown, {.sets = {"n=1,3"}});
  const RunOptions resume{.budget_seconds = 0,
                          .resume = std::make_shared<const Results>(load_results(path("r.json")))};
  const Results resumed = lab.run({grown}, resume);
  EXPECT_THAT(resumed.cells, Each(HasStatus(Status::ok)));
  EXPECT_EQ(resumed.cells[0].samples_ns, stopped.cells[0].samples_ns);
  grown.files["k.cl"] += "// edited";
  EXPECT_NE(lab.run({grown}, resume).cells[0].samples_ns, stopped.cells[0].samples_ns);
}

TEST_F(Running, StepsRepeatSwapAndCopyOnPreparedInputs) {
  const Experiment steps = experiment(R"(
      kernel void seed(global int* a) { a[get_global_id(0)] = 100 * get_global_id(0); }
      kernel void add(global const int* from, global int* to, int k) { to[get_global_id(0)] = from[get_global_id(0)] + k; })",
                                      R"(
      buffers.a = { type = "int", count = 8, expected = { expression = "100 * i + 6" } }
      buffers.b = { type = "int", count = 8, expected = { counting = [3, 100] } }
      buffers.c = { type = "int", count = 8, expected = { counting = [6, 100] } }
      prepare = [{ kernel = "seed", global = 8 }]
      [[variants]]
      name = "loop"
      steps = [{ repeat = 3, counter = "p", steps = [{ kernel = "add", global = 8, args = ["a", "b", "p + 1"] }, { swap = ["a", "b"] }] },
               { copy = ["a", "c"] }])");
  const Cell cell = run(steps).cells.at(0);
  EXPECT_THAT(cell, HasStatus(Status::ok));
  EXPECT_EQ(cell.check.against, Reference::expected);
  EXPECT_EQ(cell.launches, 4U);
  EXPECT_EQ(Lab().outputs(steps, cell).at(0).value(7, 0), 706);
}

TEST_F(Running, EverySampleStartsFromTheSameInputs) {
  // A second launch on the same bytes would never end.
  const Results results = run(experiment("kernel void once(volatile global float* y) { while "
                                         "(y[get_global_id(0)] != 0); y[get_global_id(0)] = 1; }",
                                         twice_buffers + variant("once") + variant("once", "name = \"too\"")),
                              {.timeout_seconds = 60});
  EXPECT_THAT(results.cells, Each(HasStatus(Status::ok)));
}

TEST_F(Running, FilesImagesAndVectorsGoInAndNpyComesOut) {
  BufferData offsets{"", *builtin_type("double"), {4, 2}, std::string(64, '\0')};
  for (int i = 0; i < 8; ++i) store_scalar(Scalar::f64, 10.0 * i, &offsets.bytes[8 * i]);
  write("in.npy", to_npy(offsets));
  const Experiment picture = experiment(R"(
      kernel void k(read_only image2d_t photo, sampler_t s, global const float* add, global float* out, float2 scale, ulong big) {
        int x = get_global_id(0), y = get_global_id(1);
        out[4 * y + x] = read_imagef(photo, s, (int2)(x + 1, y)).x * scale.y + add[4 * y + x] + (big & 1);
      })",
                                        R"toml(
      images.photo = { order = "R", shape = [4, 2], counting = [0, 1] }
      buffers.add = { type = "float", count = 8, file = "in.npy" }
      buffers.out = { type = "float", shape = [4, 2], expected = { expression = "2 * (4 * y + min(x + 1, 3)) + 10 * i + 1" } }
      variants = [{ kernel = "k", global = [4, 2], args = { s = { sampler = {} }, scale = [0, 2], big = "0xFFFFFFFFFFFFFFFF" } }])toml");
  Lab lab;
  const Results results =
      lab.run({picture}, {.budget_seconds = 0, .save_to = path("r.json"), .outputs_folder = path("out")});
  EXPECT_THAT(results.cells, ElementsAre(HasStatus(Status::ok)));
  const BufferData saved = parse_npy(read_file(path("out/e.k.builtin.default.out.npy")), "out.npy");
  EXPECT_THAT(saved.shape, ElementsAre(4, 2));
  EXPECT_EQ(saved.value(7, 0), 85);

  for (const char* name : {"in.npy", "k.cl", "e.toml"}) std::filesystem::remove(path(name));
  EXPECT_THAT(lab.run(lab.open(path("r.json")), {.budget_seconds = 0}).cells,
              ElementsAre(HasStatus(Status::ok)));
}

TEST_F(Running, AnEditedHeaderIsNeverServedFromACache) {
  const std::string source =
      "#include \"h.h\"\nkernel void k(global float* y) { y[get_global_id(0)] = VALUE; }";
  for (const std::string value : {"1", "2"}) {
    write("h.h", "#define VALUE " + value);
    const Experiment edited =
        experiment(source, "buffers.y = { type = \"float\", count = 256, expected.value = " + value + " }\n" +
                               variant("k"));
    EXPECT_THAT(run(edited).cells, ElementsAre(HasStatus(Status::ok)));
  }
}

TEST_F(Running, ASweepSkipsWhatCannotLaunchAndDropsWhatIsHopeless) {
  const Results results = run(experiment(
      R"(
      kernel void k(global float* y, local float* unused) { for (int i = 0; i < WASTE; ++i) ((volatile global float*)y)[get_global_id(0)] = 0; y[get_global_id(0)] = 1; })",
      "tuning = { wg = [256, 48], bytes = [4, \"2^40\"], waste = [0, 300000] }\ndefines.WASTE = \"waste\"\n" +
          twice_buffers + variant("k", "local = [\"wg\"]\nargs.unused = { local_bytes = \"bytes\" }")));
  ASSERT_EQ(results.cells.size(), 8U);
  EXPECT_THAT(results.cells[0], HasStatus(Status::ok));
  EXPECT_FALSE(results.cells[0].dropped);
  EXPECT_TRUE(results.cells[1].dropped);
  EXPECT_NE(results.cells[0].build->code_hash, results.cells[1].build->code_hash);
  EXPECT_THAT(results.cells[2].message, HasSubstr("of local memory"));
  EXPECT_THAT(results.cells[4].message, HasSubstr("does not divide"));
  EXPECT_FALSE(results.any_failure());
}

TEST_F(Running, AFlagThatChangesNothingGivesTheSameCode) {
  const Results results =
      run(experiment(twice_source, "flags = { a = \"\", b = \"-DUNUSED\", c = \"-cl-opt-disable\" }\n" +
                                       twice_buffers + variant("twice")),
          {.drivers = {pocl()}});
  for (std::size_t device = 0; device < 2; ++device) {
    EXPECT_EQ(results.cells[device].build->code_hash, results.cells[2 + device].build->code_hash) << device;
    EXPECT_NE(results.cells[device].build->code_hash, results.cells[4 + device].build->code_hash) << device;
  }
}

TEST_F(Running, LaunchCostsAndComputeUnitsAreMeasured) {
  const Results results =
      run(experiment(twice_source, "measure = { launch_costs = true, compute_units = [1, 60000] }\n" +
                                       twice_buffers + variant("twice")));
  ASSERT_THAT(results.cells, ElementsAre(HasStatus(Status::ok), HasStatus(Status::skipped)));
  EXPECT_EQ(to_string(results.cells[0].params()), "compute_units=1");
  const LaunchCosts& costs = results.cells[0].launch_costs.value();
  EXPECT_GE(costs.round_trip_ns, costs.started_to_ended_ns);
  EXPECT_EQ(costs.rates.back().queues, 4);
  EXPECT_EQ(costs.uploads.back().bytes, 64U << 20);
}

TEST_F(Running, TwoLabsNoticeEachOther) {
  const Experiment twice = experiment(twice_source, twice_buffers + variant("twice"));
  EXPECT_THAT(run(twice).warnings, IsEmpty());
  std::optional<Results> inner;
  Lab().run({twice}, {.budget_seconds = 0}, {.progress = [&](const Progress&) {
              if (!inner) inner = run(twice);
            }});
  EXPECT_THAT(inner->warnings, ElementsAre(HasSubstr("Another Kernel Lab")));
}

TEST_F(Running, TheWorkerNeedsNoCppRuntime) {
  const ProcessResult dynamic =
      run_process({.arguments = {"readelf", "-d", program_path("kernel-lab-worker")}});
  EXPECT_THAT(dynamic.output, HasSubstr("libOpenCL"));
  for (const char* library : {"libstdc++", "libgcc_s", "libfmt", "libmuparser", "libtbb", "libtoml"})
    EXPECT_THAT(dynamic.output, Not(HasSubstr(library)));
}

}  // namespace
}  // namespace kl::test
