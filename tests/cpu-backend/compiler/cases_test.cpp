// Each file in cases/ is a kernel `(global uint* out, global const uint* in, int n)`, where `n` is the
// buffers' length. Comments give its launches (`launch: GX GY GZ / LX LY LZ`) and what the compiler must and
// must not say of it (`says:`, `never says:`). Every optimised build must match the unoptimised one.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "tests/cpu-backend/compiler/runner.h"

namespace kl::cpu {
namespace {

constexpr std::uint64_t length = 1 << 16;

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(KL_CASES)) names.push_back(file.path().stem());
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> directives(const std::string& source, const std::string& name) {
  std::vector<std::string> found;
  std::istringstream lines(source);
  const std::string prefix = "// " + name + ": ";
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with(prefix)) found.push_back(line.substr(prefix.size()));
  return found;
}

std::vector<std::uint32_t> output_of(Runner& runner, const std::string& launch) {
  NdRange range{.dimensions = 3};
  char slash = 0;
  std::istringstream(launch) >> range.global[0] >> range.global[1] >> range.global[2] >> slash >>
      range.local[0] >> range.local[1] >> range.local[2];
  std::vector<std::uint32_t> input(length);
  std::ranges::generate(input, std::mt19937(7));
  GuardedWords in(input);
  GuardedWords out{std::vector<std::uint32_t>(length)};
  runner.run(range, {&out, &in, length});
  return out.words();
}

std::vector<std::string> other_builds() {
  std::vector<std::string> all{"",
                               "-kl-check",
                               "-kl-no-specialise",
                               "-kl-vector-width=32",
                               "-kl-isa=sse2",
                               "-kl-vector-width=1",
                               "-kl-vector-width=1 -kl-tactic=flattened",
                               "-kl-strands=4"};
  if (__builtin_cpu_supports("avx512f")) all.emplace_back("-kl-isa=avx2");
  for (const auto& [name, tactic] : named_tactics)
    if (tactic != Tactic{}) all.push_back("-kl-tactic=" + std::string(name));
  return all;
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, MatchesTheUnoptimisedBuild) {
  std::ostringstream text;
  text << std::ifstream(std::string(KL_CASES) + "/" + GetParam() + ".cl").rdbuf();
  const std::string source = text.str();
  const auto launches = directives(source, "launch");
  ASSERT_FALSE(launches.empty());

  Runner plain(source, "-cl-opt-disable");
  std::vector<std::vector<std::uint32_t>> expected;
  for (const std::string& launch : launches) {
    expected.push_back(output_of(plain, launch));
    ASSERT_NE(expected.back(), std::vector<std::uint32_t>(length)) << launch;
  }
  for (const std::string& options : other_builds()) {
    Runner optimised(source, options);
    for (std::size_t i = 0; i < launches.size(); ++i) {
      const auto actual = output_of(optimised, launches[i]);
      EXPECT_EQ(std::ranges::mismatch(actual, expected[i]).in1 - actual.begin(), length)
          << "first difference, with '" << options << "' on " << launches[i];
      if (i > 0 || !options.empty()) continue;
      for (const std::string& words : directives(source, "says"))
        EXPECT_THAT(optimised.remarks(), testing::HasSubstr(words));
      for (const std::string& words : directives(source, "never says"))
        EXPECT_THAT(optimised.remarks(), Not(testing::HasSubstr(words)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Vectoriser, Case, testing::ValuesIn(case_names()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace kl::cpu
