// Random index arithmetic on ids, whose accesses become shuffles, against the unoptimised build.

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

#include <random>

#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

using llvm::formatv;

class KernelWriter {
public:
  explicit KernelWriter(unsigned seed) : random_(seed) {}

  std::string kernel() {
    const std::string type = one_of({"uchar", "ushort", "uint", "ulong", "uint2", "uint4", "ushort2"});
    const bool is_vector = type.back() == '2' || type.back() == '4';
    std::string text = formatv(
        R"(kernel void k(global uint* out, global const uint* in, local {0}* given) {{
      local {0} own[1100];
      local {0}* data = {1};
      const uint t = get_local_id(0), i = get_global_id(0);
      uint sum = 0;
      for (uint k = t; k < 1100; k += 64) data[k] = ({0})(in[k]);
      )",
        type, one_of({"own", "given"}));
    for (unsigned round = 0; round < 3; ++round) {
      text += formatv("barrier(CLK_LOCAL_MEM_FENCE);\n{0} v{1} = 1;\n", type, round);
      text += formatv("{0} sum = sum * 3 + in[{1} & 1023];\n", guard(), any_index("i"));
      text += formatv("{0} v{1} += data[{2} & 1023] + data[t];\n", guard(), round, any_index("t"));
      if (is_vector) text += formatv("v{0}.xy = v{0}.yx + v{0}.xx;\n", round);
      text += "barrier(CLK_LOCAL_MEM_FENCE);\n";
      const unsigned gap = 1U << below(5);
      text += formatv(
          "{0} {{ const uint p = {1}, q = 2 * p - (p & {2}) + {3}; data[q] = v{4}; data[q + {5}] = ~v{4}; "
          "}\n",
          guard(), distinct_index(), gap - 1, below(3), round, below(3) == 0 ? 0 : gap);
    }
    return text + formatv(R"(barrier(CLK_LOCAL_MEM_FENCE);
      for (uint k = t; k < 1100; k += 64) sum = sum * 5 + {0};
      out[get_group_id(0) * 512 + {1}] = sum; })",
                          is_vector ? "data[k].x + 3 * data[k].y" : "data[k]", distinct_index())
                      .str();
  }

  /// Each work-item walks a row of local memory, which the last row may not fill.
  std::string rows_kernel() {
    const unsigned pitch = 3 + below(31);
    std::string text = formatv(
        R"(kernel void k(global uint* out, global const uint* in, local {0}* given) {{
      local {0} own[17600 / sizeof({0})];
      local {0}* data = {1};
      const int t = get_local_id(0), i = get_global_id(0), all = 17600 / sizeof({0}), pitch = {2};
      const int far = in[get_group_id(0)] % pitch;
      uint sum = 0;
      for (int k = t; k < all; k += 64) data[k] = in[k % 1100] + k;
      )",
        one_of({"uchar", "ushort", "uint", "ulong"}), one_of({"own", "given"}), pitch);
    for (unsigned round = 0; round < 2; ++round)
      text += formatv(R"(barrier(CLK_LOCAL_MEM_FENCE);
      {0} sum = sum * 3 + data[{1}];
      barrier(CLK_LOCAL_MEM_FENCE);
      {2} for (int a = 0; a <= far; ++a) for (int b = a; b < pitch; ++b) data[t * pitch + b] += data[t * pitch + {3}] + sum;
      )",
                      guard(),
                      one_of({"(t + 1) * pitch - far - 1", "t * pitch + far + pitch", "far * pitch + t",
                              "all - 1 - t", "in[i] % all"}),
                      guard(), one_of({"a", "far", "pitch - 1 - b", "2"}));
    return text + R"(barrier(CLK_LOCAL_MEM_FENCE);
      for (int k = t; k < all; k += 64) sum = sum * 5 + data[k];
      out[i] = sum; })";
  }

private:
  unsigned below(unsigned end) { return random_() % end; }
  std::string one_of(std::initializer_list<std::string> words) { return words.begin()[below(words.size())]; }

  std::string guard() {
    return one_of({"", "", "if (in[i] % 3)", "if (t > 2)", "if (t & 2)", "if (t < 29)"});
  }

  std::string any_index(const std::string& id) {
    std::string text = id;
    for (unsigned steps = 1 + below(4); steps > 0; --steps) {
      const std::string operation = one_of({"+", "-", "*", "&", "|", "^", ">>", "<<", "& ~"});
      const unsigned number = operation == ">>" || operation == "<<" ? below(5) : below(below(2) ? 9 : 300);
      const std::string cast = one_of({"", "", "", "(uchar)", "(char)", "(long)", "(uint)"});
      text = formatv("({0}((uint){1} {2} {3}))", cast, text, operation, number);
      if (below(5) == 0) text = formatv("({0} {1} {2})", text, one_of({"+", "-"}), id);
    }
    return text;
  }

  /// Below 512, and different for each of a group's 64 work-items.
  std::string distinct_index() {
    const unsigned low = (1U << below(5)) - 1;
    const std::string shuffled =
        one_of({"t", formatv("(t ^ {0})", below(64)), "(t >> 1 | (t & 1) << 5)", "(63 - t)"});
    return formatv("(({0} & ~{1}) * {2} + ({0} & {1}))", shuffled, low, 1 + below(8));
  }

  std::mt19937 random_;
};

std::vector<std::uint32_t> output_of(const std::string& source, const std::string& options) {
  std::vector<std::uint32_t> input(1100);
  std::ranges::generate(input, std::mt19937(7));
  GuardedWords in(input);
  GuardedWords out{std::vector<std::uint32_t>(1024)};
  Runner(source, options).run({.global = {128, 1, 1}, .local = {64, 1, 1}}, {&out, &in, 1100UL * 16});
  return out.words();
}

void expect_same_as_unoptimised(const std::string& source) {
  const auto expected = output_of(source, "-cl-opt-disable");
  ASSERT_NE(expected, std::vector<std::uint32_t>(expected.size()));
  for (const char* options : {"", "-kl-vector-width=8 -kl-check", "-kl-vector-width=16 -kl-isa=sse2"})
    ASSERT_EQ(output_of(source, options), expected) << options << '\n' << source;
}

class Patterns : public testing::TestWithParam<unsigned> {};

TEST_P(Patterns, MatchTheUnoptimisedBuild) {
  expect_same_as_unoptimised(KernelWriter(GetParam()).kernel());
}

TEST_P(Patterns, RowsMatchTheUnoptimisedBuild) {
  expect_same_as_unoptimised(KernelWriter(GetParam()).rows_kernel());
}

INSTANTIATE_TEST_SUITE_P(Vectoriser, Patterns, testing::Range(0U, 24U));

}  // namespace
}  // namespace kl::cpu
