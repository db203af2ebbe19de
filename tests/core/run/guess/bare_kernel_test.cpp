#include "core/experiment/expression.h"
#include "core/formats/experiment_file.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "core/run/guess/growth.h"
#include "core/run/guess/guess.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

const std::string flip = R"(kernel void flip(global const REAL* in, global REAL* out, int width, int height) {
  local REAL tile[TILE][TILE + 1];
  int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * height + top + x] = tile[x][y];
})";

class BareKernels : public Sandbox {
protected:
  std::vector<Experiment> open_all(const std::string& source, Overrides overrides = {}) {
    overrides.flags = {""};
    return lab.open(write("k.cl", source), overrides);
  }
  Experiment open(const std::string& source, const Overrides& overrides = {}) {
    return open_all(source, overrides).at(0);
  }
  SourceReading read(const std::string& source, const Overrides& overrides = {}) {
    return lab.read_kernel(write("k.cl", source), overrides).reading;
  }
  std::vector<Cell> cells(const Experiment& experiment) {
    return lab.run({experiment}, {.budget_seconds = 0}).cells;
  }

  static std::string options(const Experiment& experiment) {
    return build_options(experiment, Variant{}, "", full_scope(experiment, {}, {}));
  }
  static std::string count(const Experiment& experiment, const std::string& buffer) {
    return product(experiment.find_buffer(buffer)->shape);
  }
  static std::string value(const Experiment& experiment, const std::string& argument) {
    return find_named(experiment.variants[0].steps[0].args, argument)->values[0].text;
  }
  static std::string said(const Experiment& experiment) { return join(experiment.assumptions, "\n"); }

  Lab lab{{.timeout_seconds = 200}};
};

TEST_F(BareKernels, LackingMacrosGetValuesFromTheirUse) {
  const Experiment guessed = open(flip);
  EXPECT_EQ(options(guessed), "-DREAL=float -DTILE=16");
  EXPECT_THAT(guessed.text, HasSubstr("local = [16, 16]"));
  EXPECT_THAT(said(guessed), HasSubstr("stayed in bounds"));
  EXPECT_EQ(options(parse_experiment(guessed.text, "g.toml")), "-DREAL=float -DTILE=16");
  EXPECT_THAT(cells(guessed), ElementsAre(HasStatus(Status::ok)));

  EXPECT_EQ(options(read("kernel void k(global T* a) { a[0] <<= 1; }").source), "-DT=int");
  EXPECT_EQ(
      options(read("kernel void k(global float* a MORE_ARGUMENTS) {\n PROLOGUE\n a[0] = convertToT(1); }")
                  .source),
      "-DMORE_ARGUMENTS= -DPROLOGUE= -DconvertToT=");
  EXPECT_EQ(options(read("#if OP == 3\nkernel void k() {}\n#else\n#error no operation\n#endif\n").source),
            "-DOP=3");
  EXPECT_EQ(options(read("#ifdef A\nkernel void a() {}\n#endif\n#ifdef B\nkernel void b() {}\n#endif\n",
                         {.kernel = "b"})
                        .source),
            "-DB=1");
}

TEST_F(BareKernels, ASlipStaysAnError) {
  for (const char* source :
       {"kernel void k(global int* a) { a[0] = one; }", "kernel void k(global flaot* a) { a[0] = 1; }",
        "#define SOFTENING 2\nkernel void k(global int* a) { a[0] = SOFTENNIG; }",
        "kernel void k(global int* a) {\n#ifndef FAST\n a[0] = oops;\n#endif\n }"}) {
    const SourceReading reading = read(source);
    EXPECT_EQ(reading.built_by, "") << source;
    EXPECT_THAT(reading.proposed, IsEmpty()) << source;
  }
  EXPECT_THAT(said(open("kernel void k(global int* a) { a[0] = MIX(1, 2); }")),
              HasSubstr("It needs values for MIX (a function)"));
}

TEST_F(BareKernels, TestedMacrosAreListedWithoutIncludeGuards) {
  const SourceReading reading = read(
      "#ifndef GUARD\n#define GUARD\n#ifndef WG\n#define WG 64\n#endif\n#ifdef FAST\n#endif\n"
      "#ifdef cl_amd_fp64\n#endif\nkernel void k() {}\n#endif\n");
  ASSERT_THAT(names_of(reading.macros), ElementsAre("WG", "FAST"));
  EXPECT_EQ(reading.macros[0].value, "64");
  EXPECT_EQ(reading.macros[1].use, MacroKind::toggle);
  EXPECT_EQ(options(reading.source), "");
}

TEST_F(BareKernels, HeadersAndTheLanguageVersionAreFound) {
  write("include/answer.h", "#define ANSWER 42\n");
  const SourceReading reading = read(
      "#include \"answer.h\"\nkernel void k(global atomic_int* a) { atomic_store_explicit(a, ANSWER, "
      "memory_order_relaxed, memory_scope_work_group); }");
  EXPECT_EQ(reading.built_by, "builtin");
  EXPECT_THAT(reading.source.include_dirs, ElementsAre("include"));
  EXPECT_EQ(reading.source.options, "-cl-std=CL3.0");
  const SourceReading templated = read(
      "template <class T> T next(T x) { return x + 1; }\nkernel void k(global int* a) { *a = next(*a); }");
  EXPECT_EQ(templated.source.options, "-cl-std=CLC++2021");
}

TEST_F(BareKernels, AMissingHeaderIsNamedAsTheNeed) {
  EXPECT_THAT(open("#include <far/away.h>\nkernel void k(global int* a) { *a = 1; }").assumptions,
              Contains(HasSubstr("the folder that holds far/away.h, as -I")));
}

TEST_F(BareKernels, AHostProgramsOptionsCanBePasted) {
  for (const char* pasted :
       {"-cl-mad-enable -DREAL=double -D TILE=8", "\"-cl-mad-enable -DREAL=double \"\n  \"-DTILE=8\";",
        "-cl-mad-enable \\\n -DREAL=double\r\n -DTILE=8"}) {
    const Experiment guessed = lab.read_kernel(write("k.cl", flip), {.options = pasted}).guesses.at(0);
    EXPECT_EQ(options(guessed), "-cl-mad-enable -DREAL=double -DTILE=8") << pasted;
    EXPECT_EQ(guessed.find_buffer("in")->type, "double");
  }
  EXPECT_THAT(error_of([&] { read(flip, {.options = "-DTILE=%d"}); }), HasSubstr("printf"));
}

TEST_F(BareKernels, ASweptMacroTakesTheLocalSizeAlong) {
  const std::vector<Cell> swept = cells(open(flip, {.sets = {"TILE=4,8", "REAL=int"}, .global = "64x64"}));
  ASSERT_THAT(swept, ElementsAre(HasStatus(Status::ok), HasStatus(Status::ok)));
  EXPECT_THAT(swept[1].local, ElementsAre(8, 8));
  EXPECT_EQ(swept[1].build->options, "-DTILE=8 -DREAL=int");
}

const std::string blur = R"(kernel void blur(global const float* src, global float* dst, int w, int pitch) {
  local float tile[BY + 2 * R][BX + 2 * R];
  int lx = get_local_id(0), ly = get_local_id(1), x0 = get_group_id(0) * BX, y0 = get_group_id(1) * BY;
  for (int j = ly; j < BY + 2 * R; j += BY)
    for (int i = lx; i < BX + 2 * R; i += BX) tile[j][i] = src[(y0 + j) * pitch + x0 + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  dst[(y0 + ly) * w + x0 + lx] = tile[ly][lx] + tile[ly + 2 * R][lx + 2 * R];
})";

TEST_F(BareKernels, EachDimensionFollowsItsOwnMacro) {
  const std::vector<Cell> swept = cells(open(blur, {.sets = {"BX=16,8", "BY=16", "R=1"}, .global = "64x64"}));
  ASSERT_THAT(swept, ElementsAre(HasStatus(Status::ok), HasStatus(Status::ok)));
  EXPECT_THAT(swept[1].local, ElementsAre(8, 16));
}

TEST_F(BareKernels, BuffersFitTheLargestTuningValue) {
  const Experiment guessed = open(blur, {.sets = {"BX=8", "BY=8", "R=1,4"}, .global = "64x64"});
  EXPECT_GE(evaluate_size({count(guessed, "src")}, problem_values(guessed).at(0)), 71 * 64 + 72);
}

TEST_F(BareKernels, WorkItemsBeyondABoundAreLeftOut) {
  const std::string each = R"(kernel void k(global float* a, int n) {
    for (int i = get_global_id(0) * WPT, w = 0; w < WPT; ++w)
      if (i + w < n) a[i + w] *= 2; )";
  const std::vector<Cell> swept = cells(open(each + "}", {.sets = {"WPT=1,4", "n=1002"}}));
  ASSERT_THAT(swept, ElementsAre(HasStatus(Status::ok), HasStatus(Status::ok)));
  EXPECT_THAT(swept[1].global, ElementsAre(251));
  const Experiment all_busy = open(each + "else a[n + i + w] = 1; }", {.sets = {"WPT=4"}});
  EXPECT_EQ(all_busy.variants[0].steps[0].global[0].text, "n");
}

TEST_F(BareKernels, AMacroThatChoosesTheTypeIsProposedButNotSwept) {
  const std::string source = R"(#if BITS == 32
    typedef float real;
    #elif BITS == 64
    typedef double real;
    #endif
    kernel void k(global real* a, real b) { a[get_global_id(0)] += b; })";
  EXPECT_EQ(options(read(source).source), "-DBITS=32");
  EXPECT_THAT(error_of([&] { read(source, {.sets = {"BITS=32,64"}}); }),
              HasSubstr("BITS changes the argument a from float to double"));
}

TEST_F(BareKernels, BuffersAreAsLargeAsTheKernelReaches) {
  const std::vector<Experiment> all = open_all(R"(
    kernel void grey(global const uchar* rgb, global uchar* out) { size_t i = get_global_id(0); out[i] = rgb[3 * i] + rgb[3 * i + 2]; }
    kernel void segments(global const int* starts, global const float* values, global float* sums) {
      int row = get_global_id(0);
      float sum = 0;
      for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j];
      sums[row] = sum;
    }
    kernel void halo(global const float* in, global float* out, int p) {
      int at = (get_global_id(1) + 1) * p + get_global_id(0) + 1;
      out[at] = in[at - 1] + in[at + 1] + in[at - p] + in[at + p];
    }
    kernel void back(global const short* in, global short* out) { int i = get_global_id(0); out[i] = in[i - 2]; }
    kernel void table(global const float* twiddles, global double* out) { int i = get_global_id(0); out[i] = twiddles[2000000 + i % 7]; })");
  EXPECT_EQ(count(all[0], "rgb"), "3 * n");
  EXPECT_EQ(count(all[1], "starts"), "n + 1");
  EXPECT_EQ(count(all[1], "values"), "4 * n");
  EXPECT_EQ(value(all[2], "p"), "width");
  EXPECT_EQ(count(all[2], "in"), "width * height + 2 * width + 1");
  EXPECT_THAT(all[3].text, HasSubstr("offset = [2]"));
  EXPECT_EQ(count(all[4], "twiddles"), "max(n, 2000007)");
  for (const Experiment& each : all) {
    EXPECT_THAT(said(each), HasSubstr("stayed in bounds"));
    EXPECT_THAT(cells(each), ElementsAre(HasStatus(Status::ok)));
  }
}

TEST_F(BareKernels, IntegersAreKnownByWhatTheyDo) {
  const Experiment guessed = open(R"(kernel void k(global uchar* bytes, int a, int b, int c, int d, int e) {
      int x = get_global_id(0), y = get_global_id(1) * e;
      if (x < b && y < a) *(global float*)(bytes + mad24(y, c, mad24(x, 4, d))) *= 2;
    })");
  EXPECT_THAT((std::array{value(guessed, "a"), value(guessed, "b"), value(guessed, "c"), value(guessed, "d"),
                          value(guessed, "e")}),
              ElementsAre("height", "width", "4 * width", "0", "1"));
  EXPECT_EQ(guessed.find_buffer("bytes")->type, "float");
}

TEST_F(BareKernels, IndicesAreFollowedThroughPrivateArrays) {
  const Experiment guessed = open(R"(kernel void k(global float* a, int p) {
      int at[2] = {get_global_id(1) * p + get_global_id(0)};
      at[1] = at[0];
      a[at[1]] *= 2;
    })");
  EXPECT_EQ(value(guessed, "p"), "width");
}

TEST_F(BareKernels, ARaceUnderGuessedValuesNamesThem) {
  EXPECT_THAT(said(open("kernel void k(global int* a, int mask) { a[get_global_id(0) & mask] += 1; }")),
              testing::AllOf(HasSubstr("work-items race on a"), HasSubstr("values for mask")));
}

TEST_F(BareKernels, ALaunchThatDoesNoWorkIsRepairedOrNamesItsNeed) {
  const std::string source =
      "kernel void k(global int* a, int mode) { if (mode == WANTED) a[get_global_id(0)] = -1; }";
  EXPECT_EQ(value(open("#define WANTED 0\n" + source), "mode"), "0");
  EXPECT_THAT(said(open("#define WANTED 777\n" + source)),
              HasSubstr("it writes no output. It needs its host program's sizes, and values for mode"));
}

TEST_F(BareKernels, StoresThatChangeNothingAreNoWork) {
  const Experiment rectifier =
      open("kernel void k(global float* a) { a[get_global_id(0)] = fmax(a[get_global_id(0)], 0); }");
  EXPECT_THAT(said(rectifier), HasSubstr("from -4 to 4"));
  EXPECT_NE(cells(rectifier).at(0).check.gap, Gap::no_output);
  EXPECT_THAT(said(open("kernel void k(global int* a) {\n int add = 0;\n#ifdef BIAS\n add = 1;\n#endif\n "
                        "atomic_add(a + get_global_id(0), add); }")),
              testing::AllOf(HasSubstr("what it writes changes nothing. It needs"),
                             HasSubstr("tests BIAS (a switch)")));
  EXPECT_THAT(said(open("kernel void k(global float* a) { a[get_global_id(0)] = NAN; }")),
              HasSubstr("it writes only NaN. It needs"));
}

TEST_F(BareKernels, AStructsMembersAreGuessedOneByOne) {
  const Experiment guessed = open(R"(typedef struct { float x; int alive; } Body;
    typedef struct { float dt; uint count; } Settings;
    kernel void k(global Body* b, Settings s) { uint i = get_global_id(0); if (i < s.count && b[i].alive) b[i].x = -s.dt; })");
  EXPECT_THAT(said(guessed), HasSubstr("s has dt = 0.5, count = n."));
  const BufferData bodies = lab.outputs(guessed, cells(guessed).at(0)).at(0);
  EXPECT_EQ(bodies.value(0, 0), -0.5);
  EXPECT_EQ(bodies.value(bodies.count() - 1, 0), -0.5);
}

TEST_F(BareKernels, OnlyALoopThatEachWorkItemRunsInFullShrinksTheLaunch) {
  const auto size_with = [&](const std::string& step) {
    const std::string source =
        "kernel void k(global float* a, int n) { for (int i = get_global_id(0); i < n; " + step +
        ") a[i] = 2; }";
    return lab.read_kernel(write("k.cl", source), {}).guesses.at(0).problem.at(0).values.at(0).text;
  };
  EXPECT_EQ(size_with("i += get_global_size(0)"), "65536");
  EXPECT_EQ(size_with("i++"), "4096");
}

TEST_F(BareKernels, OnlyNamesAreProposedAsMacros) {
  EXPECT_THAT(read("kernel void k(global int* a) { asm volatile(\"exit;\"); a[0] = SCALE; }").proposed,
              ElementsAre("SCALE"));
  EXPECT_THAT(read("#define TWICE 2 * \\\nSCALE\nkernel void k(global int* a) { a[0] = TWICE; }").proposed,
              ElementsAre("SCALE"));
}

TEST_F(BareKernels, ATypeBringsItsVectorsAndAnErrorDirectiveIsNamed) {
  EXPECT_EQ(
      options(read("kernel void k(global real4* a, global real4* b) { real3 v = a[0].xyz; b[0].xyz = v; }")
                  .source),
      "-Dreal4=float4 -Dreal3=float3");
  EXPECT_THAT(said(open("#ifndef __AMDGCN__\n#error only for AMD\n#endif\nkernel void k() {}")),
              HasSubstr("to pass the #error at k.cl:2"));
}

TEST_F(BareKernels, DataBesideTheKernelIsNamedFromThere) {
  const std::string data = write("data/x.csv", "1, 2, 3, 4");
  const Experiment guessed =
      open("kernel void k(global int* x) { x[get_global_id(0)] *= 2; }", {.args = {"x=" + data}});
  EXPECT_THAT(guessed.text, HasSubstr("file = \"data/x.csv\""));
  EXPECT_EQ(lab.outputs(guessed, cells(guessed).at(0)).at(0).value(3, 0), 8);
}

TEST_F(BareKernels, WhatTheUserGaveIsNotRepaired) {
  const Experiment guessed =
      open("kernel void k(global int* a) { a[get_global_id(0) + 1] = 1; }", {.args = {"a=64"}});
  EXPECT_EQ(count(guessed, "a"), "64");
  EXPECT_THAT(said(guessed), HasSubstr("runs past the end of a"));
}

TEST_F(BareKernels, KernelsWithTheSameOutputsAreVariants) {
  const std::vector<Experiment> all = open_all(R"(
    kernel void times(global const float* x, global float* y) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }
    kernel void square(global const float* x, global float* y) { y[get_global_id(0)] = x[get_global_id(0)] * x[get_global_id(0)]; }
    kernel void plus(global const float* in, global float* out, local float* t) {
      t[get_local_id(0)] = in[get_global_id(0)];
      out[get_global_id(0)] = t[get_local_id(0)] + t[get_local_id(0)];
    })");
  ASSERT_THAT(names_of(all), ElementsAre("k.times", "k.square"));
  EXPECT_THAT(names_of(all[0].variants), ElementsAre("times", "plus"));
  EXPECT_THAT(said(all[1]), HasSubstr("gives other outputs"));
  for (const Cell& cell : cells(all[0])) EXPECT_EQ(cell.check.against, Reference::vote);
}

TEST_F(BareKernels, RenamingABufferLeavesItsContents) {
  const auto output = [&](const std::string& name) {
    const Experiment guessed =
        open("kernel void k(global float* " + name + ", global float* y) { y[get_global_id(0)] = " + name +
                 "[get_global_id(0)]; }",
             {.global = "64"});
    return lab.outputs(guessed, cells(guessed).at(0)).at(0).bytes;
  };
  EXPECT_EQ(output("x"), output("input"));
}

TEST_F(BareKernels, TheSavedExperimentComesBack) {
  const std::string file = write("k.cl",
                                 "kernel void k(global int* a) { a[get_global_id(0)] = 1; }\nkernel void "
                                 "other(global long* a) { a[0] = 1; }");
  write("k.toml", "format = 1\nsource = \"elsewhere.cl\"\n");
  write("k-2.toml",
        "format = 1\nsource = \"k.cl\"\nbuffers.a = { type = \"int\", count = 7 }\nvariants = [{ kernel = "
        "\"k\", global = 7 }]\n");
  EXPECT_EQ(lab.open(file).at(0).path, path("k-2.toml"));
  EXPECT_EQ(lab.open(file, {.bare = true}).at(0).path, file);
  EXPECT_EQ(lab.open(file, {.kernel = "other"}).at(0).path, file);
}

TEST_F(BareKernels, ATuningParameterSetsItsMacroOrIsRefused) {
  const auto tuned = [&](const std::string& prelude, const std::string& toml) {
    experiment(prelude + "\nkernel void k(global int* a, int N) { a[0] = STEP - STEP + N; }",
               "buffers.a = { type = \"int\", count = 1 }\nvariants = [{ kernel = \"k\", global = 1, args = "
               "{ N = 1 } }]\n" +
                   toml);
    return lab.open(path("e.toml")).at(0);
  };
  const std::vector<Cell> swept =
      cells(tuned("#ifdef FAST\n#endif", "tuning = { STEP = [1, 2], FAST = [0, 1] }"));
  ASSERT_EQ(swept.size(), 4U);
  EXPECT_EQ(swept[0].build->options, "-DSTEP=1");
  EXPECT_EQ(swept[3].build->options, "-DSTEP=2 -DFAST=1");
  EXPECT_THAT(error_of([&] { tuned("", "tuning = { STEP = 1, wg = [1, 2] }"); }),
              HasSubstr("tuning.wg: nothing uses"));
  EXPECT_THAT(error_of([&] { tuned("", "tuning = { STEP = 1, t = [1, 2] }\ndefines.TILE = \"t\""); }),
              HasSubstr("never mentions the macro TILE"));
  EXPECT_THAT(error_of([&] { tuned("#define STEP 3", "tuning.STEP = [1, 2]"); }),
              HasSubstr("k.cl:1 defines STEP itself"));
}

TEST_F(BareKernels, LocalMemoryCountsTheArguments) {
  const Experiment guessed = open(
      "kernel void k(global int* a, local int* t) { t[get_local_id(0)] = 1; a[get_global_id(0)] = "
      "t[get_local_id(0)]; }");
  EXPECT_EQ(cells(guessed).at(0).build->resources.at(0).local_bytes, 4 * 64U);
}

TEST(Growth, NeverFallsShortOfWhatWasSeen) {
  const std::vector<std::uint64_t> sides{32, 48, 64, 80, 96};
  const auto fitted = [&](const std::vector<std::uint64_t>& sizes) {
    const std::string text = spell_growth(fit_growth(sides, sizes), {{"n"}});
    for (std::size_t i = 0; i < sides.size(); ++i)
      EXPECT_GE(evaluate({text}, {{"n", sides[i]}}), sizes[i]) << text;
    return text;
  };
  EXPECT_EQ(fitted({94, 142, 190, 238, 286}), "3 * n");
  EXPECT_EQ(fitted({1029, 2309, 4101, 6405, 9221}), "n * n + 5");
  EXPECT_EQ(fitted({200, 231, 229, 240, 239}), "256");
  EXPECT_EQ(fitted({60, 95, 121, 158, 190}), "3 * n");
}

}  // namespace
}  // namespace kl::test
