#include <cmath>

#include <random>
#include "core/data/compare.h"
#include "core/data/digest.h"
#include "core/data/npy.h"
#include "core/data/pattern.h"
#include "core/experiment/types.h"
#include "core/support/text.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

BufferData numbers(const std::string& type_name, const std::vector<double>& values) {
  const ElementType type = *builtin_type(type_name);
  BufferData data{"b", type, {values.size()}, std::string(values.size() * type.size, '\0')};
  for (std::size_t i = 0; i < values.size(); ++i)
    store_scalar(type.components[0].scalar, values[i], &data.bytes[i * type.size]);
  return data;
}

std::uint64_t mismatches(const std::vector<double>& actual, const std::vector<double>& expected,
                         const Tolerance& tolerance = {}) {
  return compare_buffers(numbers("float", actual), numbers("float", expected), tolerance).mismatches;
}

TEST(Compare, FloatsHaveAToleranceThatScalesWithTheData) {
  EXPECT_EQ(mismatches({1.00009, 0.00005, 1}, {1, 0, 1}), 0U);
  EXPECT_EQ(mismatches({1.001}, {1}), 1U);
  EXPECT_EQ(mismatches({1.001}, {1}, {.relaxed = true}), 0U);
  EXPECT_EQ(mismatches({2e-12, 1e-12}, {1e-12, 1e-12}), 1U);
  EXPECT_EQ(mismatches({1.00001}, {1}, {.relative = 0}), 1U);
  EXPECT_EQ(mismatches({1.4}, {1}, {.absolute = 0.5}), 0U);
  EXPECT_EQ(mismatches({3, 1, 2}, {1, 2, 3}, {.any_order = true}), 0U);
}

TEST(Compare, NanAndInfinityPassOnlyAgainstThemselves) {
  const Tolerance huge{1e30, 1e30};
  EXPECT_EQ(mismatches({NAN, 1, INFINITY, INFINITY}, {1, NAN, 1, -INFINITY}, huge), 4U);
  EXPECT_EQ(mismatches({NAN, INFINITY}, {NAN, INFINITY}), 0U);
}

TEST(Compare, IntegersMatchExactlyBeyondWhatADoubleHolds) {
  BufferData odd = numbers("ulong", {0x1p60});
  odd.bytes[0] = 1;
  EXPECT_EQ(compare_buffers(odd, numbers("ulong", {0x1p60}), {1, 10}).max_absolute, 1);
  EXPECT_EQ(compare_buffers(numbers("char", {-128}), numbers("char", {127}), {}).max_absolute, 255);
}

TEST(Compare, IntegersTakeTheToleranceThatTheyAreGiven) {
  const BufferData expected = numbers("uchar", {10, 200});
  EXPECT_EQ(compare_buffers(numbers("uchar", {11, 198}), expected, {}).mismatches, 2U);
  EXPECT_EQ(compare_buffers(numbers("uchar", {11, 198}), expected, {.absolute = 1}).mismatches, 1U);
  EXPECT_EQ(compare_buffers(numbers("uchar", {10, 198}), expected, {.relative = 0.01}).mismatches, 0U);
}

/// A wave, and the same with an absolute error of up to `error`.
std::pair<std::vector<double>, std::vector<double>> noisy_wave(unsigned seed, double error) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> draw(-1, 1);
  std::vector<double> exact(20000);
  for (double& value : exact) value = std::sin(4 * draw(random));
  std::vector<double> noisy = exact;
  for (double& value : noisy) value += error * draw(random);
  return {exact, noisy};
}

TEST(Compare, AnAbsoluteErrorThatAllNumbersShareIsRounding) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    auto [exact, noisy] = noisy_wave(seed, 1e-6);
    EXPECT_EQ(mismatches(noisy, exact), 0U) << seed;
    noisy[5] += 1e-3;
    EXPECT_EQ(mismatches(noisy, exact), 1U) << seed;
  }
}

TEST(Compare, ARampThatIsReadOnePlaceAlongIsNotRounding) {
  for (const double step : {1.0, 0.001}) {
    std::vector<double> ramp(200000);
    for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<float>(step * static_cast<double>(i));
    std::vector<double> swapped(ramp.size());
    for (std::size_t i = 0; i < ramp.size(); ++i) swapped[i] = ramp[i ^ 1];
    const auto difference = compare_buffers(numbers("float", swapped), numbers("float", ramp), {});
    EXPECT_GT(step == 1 ? difference.mismatches : difference.unresolved, 9000U) << step;
  }
}

TEST(Digests, TellRoundingFromAnotherAnswer) {
  const auto record = [](const std::vector<double>& values) {
    const BufferData data = numbers("float", values);
    const BufferData zeros = numbers("float", std::vector<double>(values.size()));
    return std::vector<OutputRecord>{{"b", content_hash(data.bytes),
                                      std::make_shared<const Digest>(make_digest(data, zeros, {}, nullptr))}};
  };
  for (unsigned seed = 1; seed <= 10; ++seed) {
    auto [exact, noisy] = noisy_wave(seed, 1e-6);
    EXPECT_EQ(same_answer(record(exact), record(noisy)), true) << seed;
    noisy[1234] += 0.05;
    EXPECT_EQ(same_answer(record(exact), record(noisy)), false) << seed;
    noisy = exact;
    std::ranges::reverse(noisy.begin(), noisy.begin() + 10);
    EXPECT_EQ(same_answer(record(exact), record(noisy)), false) << seed;
  }
  std::vector<double> decay(100);
  for (int i = 0; i < 100; ++i) decay[i] = std::exp(-0.3 * i);
  std::vector<double> shifted = decay;
  for (double& value : shifted) value += 1e-7;
  EXPECT_EQ(same_answer(record(decay), record(shifted)), false);
  EXPECT_EQ(same_answer(record({1, NAN}), record({1, 0})), false);
  EXPECT_EQ(same_answer({}, record({1})), std::nullopt);
}

TEST(Compare, FindsTheWorstElementAndCountsUlps) {
  const Difference difference =
      compare_buffers(numbers("float", {1, 2 + 0x3p-22, 4}), numbers("float", {1, 2, 4}), {});
  EXPECT_EQ(difference.worst_element, 1U);
  EXPECT_EQ(difference.max_ulp, 3);
  EXPECT_EQ(
      compare_buffers(numbers("float", {0.25}), numbers("float", {1e-44}), {.absolute = 0.5}).max_relative,
      0.5);
}

TEST(Types, StructsFollowOpenClsLayout) {
  const ElementType type = resolve_type(
      {{"inner", {"char tag", "float3 at"}}, {"outer", {"short s", "inner parts[2]", "uchar last"}}},
      "outer");
  EXPECT_EQ(type.size, 96U);
  EXPECT_EQ(type.components[8].name, "parts[1].at.z");
  EXPECT_EQ(type.components[8].offset, 72U);
  EXPECT_THAT(error_of([] { resolve_type({{"loop", {"loop again"}}}, "loop"); }), HasSubstr("unknown type"));
}

TEST(Patterns, RandomIntegersCoverTheirRangeAndExcludeItsEnd) {
  BufferData data = numbers("int", std::vector<double>(1000));
  fill_pattern({Pattern::Kind::random, -2, 3, 1}, data.type, data.bytes);
  std::map<double, int> counts;
  for (std::size_t i = 0; i < 1000; ++i) ++counts[data.value(i, 0)];
  EXPECT_EQ(counts.size(), 5U);
  for (int value = -2; value < 3; ++value) EXPECT_NEAR(counts[value], 200, 50);
}

TEST(Patterns, ASeedKeepsItsMeaningBetweenVersions) {
  // The first output of SplitMix64 from the state 0.
  EXPECT_EQ(random_fraction(0, 0), static_cast<double>(0xE220A8397B1DCDAFULL >> 11) * 0x1p-53);
  EXPECT_EQ(content_hash(""), "ef46db3751d8e999");
}

std::string npy(const std::string& header, const std::string& body) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header + body;
}

TEST(Npy, ReadsEitherByteOrderAndEitherAxisOrder) {
  const BufferData data = parse_npy(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
                                        std::string("\0\1\0\4\0\2\0\5\0\3\1\0", 12)),
                                    "f");
  EXPECT_EQ(data.bytes, numbers("short", {1, 2, 3, 4, 5, 256}).bytes);
  EXPECT_THAT(data.shape, ElementsAre(3, 2));
}

TEST(Npy, NamesWhatItCannotRead) {
  const auto error = [](const std::string& type, const std::string& shape) {
    return error_of([&] {
      parse_npy(npy("{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + "}", "abcd"),
                "f");
    });
  };
  EXPECT_THAT(error("|O8", "(1,)"), HasSubstr("'|O8' is not an integer or float"));
  EXPECT_THAT(error("<f4", "(2,)"), HasSubstr("needs 8 bytes, but the file holds 4"));
  EXPECT_THAT(error("<f4", "(4294967296, 4294967296)"), HasSubstr("impossibly large"));
}

TEST(Npy, AThreeVectorLosesItsPadding) {
  BufferData data{"v", *builtin_type("uchar3"), {2}, "abc.def."};
  const BufferData read = parse_npy(to_npy(data), "f");
  EXPECT_EQ(read.bytes, "abcdef");
  EXPECT_THAT(read.shape, ElementsAre(3, 2));
}

}  // namespace
}  // namespace kl::test
