#include "core/data/data_file.h"
#include "core/data/npy.h"
#include "core/experiment/expression.h"
#include "core/formats/results_file.h"
#include "core/model/scalar_types.h"
#include "core/run/launch/clock.h"
#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

using Inputs = Sandbox;

std::vector<double> values_of(const BufferData& data) {
  std::vector<double> values(data.count());
  for (std::uint64_t i = 0; i < data.count(); ++i) values[i] = data.value(i, 0);
  return values;
}

std::vector<double> floats_in(const std::string& text, const std::string& file = "f.csv") {
  return values_of(parse_data_file(text, file, *builtin_type("float")));
}

TEST(DataFiles, TablesAreReadAsTheirWritersMeantThem) {
  for (const char* text : {"1.5,2.5\n-3,40\n", "\xEF\xBB\xBFx,y\r\n1.5, 2.5\r\n-3, 4e1\r\n\r\n",
                           "# saved\n1.5e+00 2.5\n-3\t+40", "a;b\n1,5;2,5\n-3;40\n", "1,5\t2,5\n-3\t40\n",
                           ",0,1\n0,1.5,2.5\n1,-3,40\n", "\"1.5\",\"2.5\",-3,40,\n"}) {
    for (const char* file : {"f.csv", "F.TXT"})
      EXPECT_THAT(floats_in(text, file), ElementsAre(1.5, 2.5, -3, 40)) << text;
  }
  EXPECT_THAT(floats_in("# \xB5m\n1.5D+00 2.5\n", "numbers"), ElementsAre(1.5, 2.5));
  EXPECT_THAT(parse_data_file("1,2,3\n4,5,6\n", "f.csv", *builtin_type("int")).shape, ElementsAre(3, 2));
  EXPECT_THAT(parse_data_file("1,2,3\n4,5,6\n", "f.csv", *builtin_type("int3")).shape, ElementsAre(2));
}

TEST(DataFiles, NameWhatIsAmiss) {
  EXPECT_THAT(error_of([] { floats_in("1,2\n3,x\n"); }), HasSubstr("f.csv:2: 'x' is not a number"));
  EXPECT_THAT(error_of([] { floats_in("1,,2\n"); }), HasSubstr("a number is missing"));
  EXPECT_THAT(error_of([] { floats_in("0,1\n1.5,2.0\n"); }), HasSubstr("numbered heading"));
  EXPECT_THAT(error_of([] { floats_in("1,000;2,500\n"); }), HasSubstr("thousands separator"));
  EXPECT_THAT(error_of([] { parse_data_file("1,300", "f.csv", *builtin_type("uchar")); }),
              HasSubstr("300, which does not fit"));
}

TEST(DataFiles, TextStaysTextInABufferOfBytes) {
  EXPECT_EQ(parse_data_file("to be, or not\n", "f.txt", *builtin_type("uchar")).bytes, "to be, or not\n");
  EXPECT_EQ(parse_data_file("65 66\n", "f.txt", *builtin_type("uchar")).bytes, "AB");
  EXPECT_EQ(parse_data_file("65 66\n", "f.txt", *builtin_type("uchar"), 6).bytes, "65 66\n");
}

TEST_F(Inputs, ADataFileGivesItsBuffersSize) {
  const BufferData three = parse_data_file("1.5,2.5,3.5", "f.csv", *builtin_type("float"));
  const std::string kernel = write("twice.cl", twice_source);
  Lab lab;
  for (const std::string& file : {write("x.csv", "1.5\n2.5\n3.5\n"), write("X.NPY", to_npy(three))}) {
    const Experiment guessed = lab.open(kernel, {.flags = {""}, .args = {"x=" + file}}).at(0);
    EXPECT_THAT(values_of(lab.outputs(guessed, lab.run({guessed}, {.budget_seconds = 0}).cells.at(0)).at(0)),
                ElementsAre(3, 5, 7));
  }
  write("y.txt", "3 5 7");
  const Results results = run(experiment(twice_source, R"(
      buffers.x = { type = "float", file = "x.csv" }
      buffers.y = { type = "float", expected.file = "y.txt" }
      variants = [{ kernel = "twice", global = 3 }])"));
  EXPECT_EQ(results.cells.at(0).check.against, Reference::expected);
  EXPECT_THAT(results.cells[0], HasStatus(Status::ok));
}

TEST(Expressions, KeepEveryBitOfA64BitInteger) {
  const Exact odd = 0x1p53L + 1;
  EXPECT_EQ(evaluate({"9007199254740993"}, {}), odd);
  EXPECT_EQ(evaluate({"2^53 + 1"}, {}), odd);
  EXPECT_EQ(evaluate({"-seed"}, {{"seed", odd}}), -odd);
  EXPECT_EQ(evaluate({"seed % 2 == 1 && seed > 2^53 ? max(seed, 1) + 2 : 0"}, {{"seed", odd}}), odd + 2);
  EXPECT_EQ(evaluate({"bit_xor(0xFFFFFFFFFFFFFFFF, 2)"}, {}), 0x1p64L - 3);
  EXPECT_EQ(evaluate({"0.1 * 3"}, {}), 0.1 * 3);
  EXPECT_EQ(evaluate({"-2^3^2 - 1 - 1"}, {}), -514);
}

TEST_F(Inputs, WideIntegersReachArgumentsMacrosAndFills) {
  const Experiment wide = experiment(
      "kernel void k(global ulong* y, global const ulong* x, ulong seed) { y[0] = seed; y[1] = MASK; y[2] = "
      "x[1]; }",
      R"(
      problem.seed = [9007199254740992, 9007199254740993]
      defines.MASK = "2^64 - 1"
      buffers.x = { type = "ulong", count = 2, counting = ["seed", 2] }
      buffers.y = { type = "ulong", count = 3, expected.expression = "i == 0 ? seed : i == 1 ? 18446744073709551615 : seed + 2" }
      variants = [{ kernel = "k", global = 1 }])");
  const Results results = parse_results(to_json_text(run(wide)), "r.json");
  ASSERT_THAT(results.cells, ElementsAre(HasStatus(Status::ok), HasStatus(Status::ok)));
  EXPECT_EQ(load<std::uint64_t>(Lab().outputs(wide, results.cells[1]).at(0).bytes.data()), 9007199254740993U);
}

TEST(Clock, AConstantOrImpossiblyShortTimeIsNotTheKernels) {
  EXPECT_EQ(doubt_clock({2000, 2100, 2000}, {9e4, 9e4, 9e4}, 1), "");
  EXPECT_NE(doubt_clock({1}, {4e5}, 1), "");
  EXPECT_NE(doubt_clock({1000, 1000, 1000}, {4e5, 5e5, 4e5}, 1), "");
}

}  // namespace
}  // namespace kl::test
