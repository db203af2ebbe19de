// Kernels whose code several threads generate.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

#include <numeric>
#include <set>

#include "cpu-backend/watch/code/line_table.h"
#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

constexpr unsigned first_loop_line = 4;

/// Has a loop on each of `loops` lines. All use one table.
std::string long_source(unsigned loops) {
  std::string source =
      "constant uint table[5] = {3, 5, 7, 11, 13};\n"
      "kernel void k(global uint* data) {\n"
      "  uint x = data[get_global_id(0)];\n";
  for (unsigned loop = 0; loop < loops; ++loop)
    source += llvm::formatv(
        "  for (uint k = 0; k < 2 + x % 3; ++k) x = rotate(x, {0}u) * table[(x + k) % 5] + k;\n",
        1 + loop % 31);
  return source + "  data[get_global_id(0)] = x;\n}";
}

std::vector<std::uint32_t> output_of(Runner& runner) {
  std::vector<std::uint32_t> words(1024);
  std::iota(words.begin(), words.end(), 1);
  GuardedWords data(words);
  runner.run({.global = {words.size(), 1, 1}}, {&data});
  return data.words();
}

TEST(LargeKernels, AreCutIntoObjectFilesThatKeepTheAnswerAndTheLines) {
  for (const auto& [loops, objects] : {std::pair(2U, 1U), {30U, 2U}, {200U, 4U}}) {
    Runner plain(long_source(loops), "-cl-opt-disable");
    Runner runner(long_source(loops), "-kl-vector-width=4");
    EXPECT_EQ(output_of(runner), output_of(plain));
    const std::vector<std::uintptr_t> anchors = runner.code().latest_with_lines().first;
    EXPECT_EQ(anchors.size(), objects);

    const std::vector<watch::LineRow> rows = watch::line_table(runner.code());
    EXPECT_TRUE(std::ranges::is_sorted(rows, {}, &watch::LineRow::address));
    std::set<unsigned> lines;
    for (const watch::LineRow& row : rows) lines.insert(row.line);
    for (unsigned loop = 0; loop < loops; ++loop)
      EXPECT_THAT(lines, testing::Contains(first_loop_line + loop));
    for (const std::uintptr_t anchor : anchors) {
      const auto next = std::ranges::lower_bound(rows, anchor, {}, &watch::LineRow::address);
      ASSERT_NE(next, rows.end());
      EXPECT_LT(next->address - anchor, 4096);
    }
  }
}

}  // namespace
}  // namespace kl::cpu
