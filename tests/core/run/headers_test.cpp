#include "core/formats/experiment_file.h"
#include "core/formats/results_file.h"
#include "core/run/launch/trial.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

using testing::Key;

const std::string gives_answer = "\nkernel void k(global int* out) { out[get_global_id(0)] = ANSWER; }\n";
const std::string expects_42 = R"(buffers.out = { type = "int", count = 4, expected = { value = 42 } }
    variants = [{ kernel = "k", global = 4 }]
)";

class Headers : public Sandbox {
protected:
  Headers() { write("answer.h", "#define ANSWER 42\n"); }

  Results run_both(const Experiment& experiment) { return lab.run({experiment}, {.budget_seconds = 0}); }

  /// Returns the files in the results.
  Files expect_42(const std::string& source, const std::string& toml = "") {
    const Results results = run_both(experiment(source, toml + "\n" + expects_42));
    EXPECT_THAT(results.cells, ElementsAre(HasStatus(Status::ok), HasStatus(Status::ok))) << source;
    return results.experiments.at(0).files;
  }

  Lab lab{{.drivers = {pocl()}, .timeout_seconds = 200}};
};

TEST_F(Headers, EachDriverPreprocessesTheRealText) {
  const std::string computed = "#define TEXT(x) #x\n#define TABLE TEXT(answer.h)\n";
  const std::string or_zero = "\n#define ANSWER 42\n#else\n#define ANSWER 0\n#endif";
  const std::vector<std::string> starts{
      computed + "#include TABLE", "#if __has_include(\"answer.h\")" + or_zero,
      computed + "#if __has_include(TABLE)" + or_zero, "#include \"" + path("answer.h").string() + "\""};
  for (const std::string& start : starts)
    EXPECT_THAT(expect_42(start + gives_answer), ElementsAre(Key("answer.h"), Key("k.cl"))) << start;
  expect_42("#ifndef ANSWER\n#define ANSWER twice(21)\nint twice(int x) {\n#include \"k.cl\"\nreturn x; }" +
            gives_answer + "#else\nx *= 2;\n#endif");
}

TEST_F(Headers, AFileIsIncludedOnceWhateverLinksLeadToIt) {
  write("real/half.h", "#pragma once\nint half_answer() { return 21; }\n");
  std::filesystem::create_directory_symlink("real", path("linked"));
  expect_42("#include \"real/half.h\"\n#include \"linked/half.h\"\n#define ANSWER 2 * half_answer()" +
            gives_answer);

  for (const std::string folder : {"a", "b"}) {
    write(folder + "/part.h", "#pragma once\n#include \"own.h\"\n");
    write(folder + "/own.h", "#define PART_" + folder + " 21\n");
  }
  expect_42("#include \"a/part.h\"\n#include \"b/part.h\"\n#define ANSWER PART_a + PART_b" + gives_answer);
}

TEST_F(Headers, ResultsHoldJustWhatSomeBuildRead) {
  write("private.txt", "not for the report");
  write("wide.h", "\xFF\xFEk");
  write("two words/pocl.h", "#define NAME \"../answer.h\"\n#include NAME\n");
  const std::string source = R"(#if 0
      #include "private.txt"
      #include "wide.h"
      #elif defined POCL_DEVICE_ADDRESS_BITS
      #include <pocl.h>
      #else
      #define ANSWER 42
      #endif)" + gives_answer;
  for (int cached = 0; cached < 2; ++cached) {
    EXPECT_THAT(expect_42(source, "include_dirs = [\"two words\"]"),
                ElementsAre(Key("answer.h"), Key("k.cl"), Key("two words/pocl.h")));
  }
  EXPECT_THAT(error_of([&] { expect_42("#include \"wide.h\"" + gives_answer); }), HasSubstr("UTF-16"));
}

TEST_F(Headers, AnEditIsSeenSavedOrNot) {
  const std::string source = "#include \"answer.h\"" + gives_answer;
  expect_42(source);
  write("answer.h", "#define ANSWER 43\n");
  EXPECT_THAT(run_both(load_experiment(path("e.toml"))).cells, Each(HasStatus(Status::wrong)));
  const Overlay unsaved{{path("answer.h"), "#include \"new.h\""}, {path("new.h"), "#define ANSWER 42"}};
  EXPECT_THAT(run_both(load_experiment(path("e.toml"), unsaved)).cells, Each(HasStatus(Status::ok)));
}

TEST_F(Headers, ABaselineGetsItsOwn) {
  write("native/b.c",
        "#include <stdint.h>\n#define NAME \"../answer.h\"\n#include NAME\n"
        "void b(int32_t* out) { for (int i = 0; i < 4; ++i) out[i] = ANSWER; }");
  const Results results = run(experiment("kernel void k(global int* out) {}", expects_42 + R"(
      baselines = [{ name = "b", source = "native/b.c", function = "b", args = ["out"] }])"),
                              {}, {"g++"});
  EXPECT_THAT(results.cells, Each(HasStatus(Status::ok)));
  EXPECT_TRUE(results.experiments[0].files.contains("answer.h"));
}

TEST_F(Headers, ClangSteersTheGuessedLaunch) {
  write("tile.h", "#define TILE (2 * SIDE)\nint row() { return get_global_id(1); }\n");
  const std::string file = write("k.cl", R"(#define SIDE 8
      #include "tile.h"
      kernel void other() { get_global_id(2); }
      kernel void k(global int* a, int width, int height) { local float t[TILE][TILE + 1]; a[row() * width] += 1; })");
  const Experiment guessed = lab.open(file, {.args = {"height=64"}, .kernel = "k"}).at(0);
  EXPECT_THAT(guessed.text, HasSubstr("width = 1024\nheight = 64\n"));
  EXPECT_THAT(guessed.text, HasSubstr("local = [16, 16]"));
  EXPECT_THAT(guessed.text, HasSubstr("random = [0, \"min(width * height, 2^31)\"]"));
  EXPECT_EQ(parse_experiment(guessed.text, "g.toml").variants.size(), 1U);
  EXPECT_EQ(lab.open(file, {.local = {"8x8", "32x2"}, .kernel = "k"}).at(0).constraints.size(), 1U);
  EXPECT_EQ(lab.open(write("bad.cl", "kernel void flip(global REAL* x) {}")).at(0).variants.at(0).name,
            "flip");
}

TEST_F(Headers, ATrialOnAnyDeviceKnowsWhetherItsKernelApproximates) {
  write("wave.h", "#define FAST(f) native_##f\nfloat wave(float x) { return FAST(sin)(x); }");
  const Experiment both = experiment(R"(#include "wave.h"
      kernel void rough(global float* y) { *y = wave(*y); }
      kernel void exact(global float* y) { *y = sin(*y); /* not native_sin */ })",
                                     R"(buffers.y = { type = "float", count = 1, value = 1 }
      variants = [{ kernel = "rough", global = 1 }, { kernel = "exact", global = 1 }])");
  Fleet fleet({.drivers = {pocl()}});
  fleet.connect({}, {}, false);
  const Session session{fleet, {}, 200};
  ProblemData data(both, {}, {});
  for (const char* device : {"builtin", "pocl"}) {
    for (const std::string variant : {"rough", "exact"}) {
      Trial trial(session, *fleet.route(device), data, {.variant = variant});
      trial.launch_only();
      ASSERT_THAT(trial.cell, HasStatus(Status::ok));
      EXPECT_EQ(trial.approximates(), variant == "rough") << device;
    }
  }
}

}  // namespace
}  // namespace kl::test
