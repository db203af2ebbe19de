#include "core/exchange/python_syntax.h"

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "core/experiment/expression.h"

namespace kl {
namespace {

using testing::ElementsAre;

double value_of(const std::string& python) {
  return evaluate({translate_python(python, {{"sizes", {3, 9, 5}}})}, {{"a", 7}, {"b", 2}});
}

TEST(PythonSyntax, KeepsPythonsPrecedence) {
  EXPECT_EQ(value_of("a * 3 // b * 2"), 20);
  EXPECT_EQ(value_of("-b ** 2"), -4);
  EXPECT_EQ(value_of("b ** 3 ** b"), 512);
  EXPECT_EQ(value_of("a - -b % 5 * 0"), 7);
  EXPECT_EQ(value_of("9 > a > 3"), 1);
  EXPECT_EQ(value_of("not a == 2"), 1);
  EXPECT_EQ(value_of("True or a < 0 and False"), 1);
  EXPECT_EQ(value_of("a in [1, 7] and b not in (3, 4)"), 1);
  EXPECT_EQ(value_of("1 + a if b > 2 else 1e1"), 10);
  EXPECT_EQ(value_of("sizes[2] + max(sizes) + min(a, b) + math.ceil(a / b)"), 20);
}

TEST(PythonSyntax, ReadsListsRangesAndComprehensions) {
  EXPECT_THAT(read_python_list("[1, 2.5, True,]"), ElementsAre(1, 2.5, 1));
  EXPECT_THAT(read_python_list("[1] + list(range(32, 96 + 1, 32))"), ElementsAre(1, 32, 64, 96));
  EXPECT_THAT(read_python_list("range(3, 0, -1)"), ElementsAre(3, 2, 1));
  EXPECT_THAT(read_python_list("[2**i for i in range(5) if i != 1]"), ElementsAre(1, 4, 8, 16));
}

TEST(PythonSyntax, RefusesAnythingElse) {
  for (const char* text : {"len(a)", "a.b", "lambda p: p", "'text'", "a +", "sizes[7]", ""})
    EXPECT_THROW(value_of(text), Error) << text;
  for (const char* text : {"np.arange(4)", "range(10**9)", "range(1, 4, 0)", "[x]", "[1"})
    EXPECT_THROW(read_python_list(text), Error) << text;
  EXPECT_THROW(value_of(std::string(1000, '(') + "1" + std::string(1000, ')')), Error);
}

TEST(PythonSyntax, AnyRunOfTokensGivesAValueOrAnError) {
  constexpr std::array tokens{"a",  "1", "2",   "(",  ")",   "[",  "]",    ",",     "+",   "-",     "**",
                              "//", "<", "not", "in", "for", "if", "else", "range", "max", "sizes", "."};
  std::mt19937 random(1);
  int understood = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (auto length = random() % 6; length > 0; --length)
      text.append(tokens[random() % tokens.size()]).append(" ");
    for (const bool list : {false, true}) {
      try {
        list ? static_cast<void>(read_python_list("[" + text + "]")) : static_cast<void>(value_of(text));
        ++understood;
      } catch (const Error& error) {
        EXPECT_FALSE(error.message().empty());
      }
    }
  }
  EXPECT_GT(understood, 100);
}

}  // namespace
}  // namespace kl
