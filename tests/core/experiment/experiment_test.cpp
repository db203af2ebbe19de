#include "core/experiment/expression.h"
#include "core/formats/experiment_file.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

std::string mistake(const std::string& from, const std::string& to) {
  std::string text = full_experiment;
  text.replace(text.find(from), from.size(), to);
  return error_of([&] { parse_experiment(text, "e.toml"); });
}

TEST(ExperimentFile, EveryKeyIsReadAndWrittenBack) {
  const Experiment read =
      parse_experiment(to_toml(parse_experiment(full_experiment, "e.toml")), "other.toml");
  EXPECT_EQ(to_toml(read), to_toml(parse_experiment(full_experiment, "e.toml")));
  EXPECT_EQ(read.description, "Line one.\nLine \"two\".");
  EXPECT_EQ(read.problem[0].values.back().text, "256");
  EXPECT_EQ(read.flags[1].name, "very fast");
  EXPECT_THAT(read.flags[1].only.extensions, ElementsAre("cl_khr_fp64"));
  EXPECT_EQ(read.buffers[1].expected->file, "b.npy");
  EXPECT_EQ(read.buffers[3].type, "uchar");
  EXPECT_TRUE(read.variants[0].steps[0].steps[0].args[2].sampler.normalized);
  EXPECT_EQ(read.baselines[0].chunk.text, "chunk");
  EXPECT_EQ(read.measure.search_seconds, 3);
  EXPECT_EQ(read.measure.tries, 40);
}

TEST(ExperimentFile, AMistakeNamesItsFileLineKeyAndNearestSpelling) {
  EXPECT_EQ(mistake("rtol", "rtoll"),
            "e.toml:20:61: buffers.a.rtoll: unknown key 'rtoll'; did you mean 'rtol'?");
  EXPECT_THAT(mistake("\"int\", count", "\"flaot4\", count"),
              HasSubstr("buffers.t.type: unknown type 'flaot4'; did you mean 'float4'?"));
  EXPECT_THAT(mistake("2 * n", "2 * chunks"),
              HasSubstr("work.flops: unknown name 'chunks'; did you mean 'chunk'?"));
  EXPECT_THAT(mistake("count = \"n\"", "count = \"wg\""),
              HasSubstr("tuning parameter 'wg' cannot be used here"));
  EXPECT_THAT(mistake("value = 3", "value = 3, random = [0, 1]"), HasSubstr("cannot be combined"));
  EXPECT_THAT(mistake("format = 1", "format = 2\nfuture = true"), HasSubstr("format 2 is newer"));
  EXPECT_THAT(mistake("seed = 7", "seed = = 7"), HasSubstr("e.toml:8:"));
  EXPECT_THAT(mistake("to = 256, factor = 2", "to = 1e12"), HasSubstr("limit"));
}

TEST(ExperimentFile, CannotNameAProgram) {
  EXPECT_THAT(mistake("seed = 7", "compiler = \"sh\""), HasSubstr("unknown key"));
  for (const char* flag : {"-fplugin=x.so", "-B.", "-wrapper sh", "@file", "-specs=x", "-Wl,-plugin,x",
                           "-o out", "-fuse-ld=x", "-Xclang"}) {
    EXPECT_THAT(mistake("\"-O2\"", std::string("\"-O2 ") + flag + "\""), HasSubstr("is not allowed")) << flag;
  }
}

TEST(Expressions, FollowTheManual) {
  const auto value = [](const std::string& text) { return evaluate({text}, {{"n", 10}, {"wg", 0}}); };
  EXPECT_EQ(value("-2^2 + n % 4 * 2"), 0);
  EXPECT_EQ(value("round_up(n, 4) + ceil_div(n, 4) + div(n, 4) + round_up(n, wg)"), 27);
  EXPECT_EQ(value("0.5 && !wg && n % wg == 0 ? bit_xor(0xF, n) : -1"), 5);
  EXPECT_THAT(error_of([&] { value("n = 3"); }), HasSubstr("'=='"));
  EXPECT_THAT(error_of([&] { value("1,5"); }), HasSubstr("decimal point"));
  EXPECT_THAT(error_of([&] { value(std::string(65, '(') + "1" + std::string(65, ')')); }),
              HasSubstr("limit of 64"));
  EXPECT_EQ(error_of([] { evaluate_size({"n / 4"}, {{"n", 10}}); }),
            "'n / 4' is 2.5 for n=10, which is not a whole number of at least 1");
}

std::vector<double> numbers(const std::vector<Expression>& expressions) {
  std::vector<double> values;
  values.reserve(expressions.size());
  for (const Expression& expression : expressions) values.push_back(evaluate(expression, {}));
  return values;
}

TEST(Sizes, AreReadAsPeopleTypeThem) {
  for (const char* text : {"1024x1024", "1024,1024", " 1024 X 1024 ", "1024×1024", "2^10x0x400"})
    EXPECT_THAT(numbers(parse_extents(text)), ElementsAre(1024, 1024)) << text;
  EXPECT_THAT(numbers(parse_extents("1e6")), ElementsAre(1e6));
  EXPECT_THAT(numbers(parse_extents("640,480")), ElementsAre(640, 480));
  EXPECT_THAT(numbers(parse_sweep("auto,1..3,10..30+10,2^4..64*2")),
              ElementsAre(0, 1, 2, 3, 10, 20, 30, 16, 32, 64));
  for (const char* text : {"1,000", "65,536", "1,000,000", "1.000", "4k", "1M"})
    EXPECT_THAT(error_of([&] { parse_extents(text); }), HasSubstr("could")) << text;
  EXPECT_THAT(error_of([] { parse_extents("100,000x1,877"); }), HasSubstr("mixes commas and x"));
  EXPECT_THAT(error_of([] { parse_sweep("1,000"); }), HasSubstr("one number or several"));
}

TEST(Overrides, ChangeWhatTheyName) {
  Experiment changed = parse_experiment(full_experiment, "e.toml");
  apply_overrides(
      changed,
      {.flags = {" ", "-DX"}, .sets = {"n=8,16"}, .args = {"t=4x4:random(1, n)", "v=3,4"}, .local = {"4"}});
  EXPECT_EQ(changed.flags[0].name, "default");
  EXPECT_EQ(changed.flags[1].options, "-DX");
  EXPECT_THAT(numbers(changed.problem[0].values), ElementsAre(8, 16));
  EXPECT_THAT(numbers(changed.tuning[0].values), ElementsAre(4));
  EXPECT_EQ(changed.buffers[2].fill.values[1].text, "n");
  EXPECT_THAT(numbers(changed.buffers[2].shape), ElementsAre(4, 4));
  EXPECT_THAT(error_of([&] { apply_overrides(changed, {.sets = {"chnuk=1"}}); }),
              HasSubstr("--set chnuk=1: all has nothing called 'chnuk'; did you mean 'chunk'?"));
}

}  // namespace
}  // namespace kl::test
