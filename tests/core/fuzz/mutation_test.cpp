#include <gtest/gtest.h>

#include <random>

#include "tests/core/fuzz/parsers.h"

namespace kl::test {
namespace {

std::string mutate(std::string bytes, std::mt19937& random) {
  static const std::vector<std::string> pieces{"0",     "-1",
                                               "1e308", "99999999999999999999",
                                               "\"",    "'",
                                               "(",     ")",
                                               "[",     "]",
                                               "{",     "}",
                                               ",",     ":",
                                               "\n",    "\\",
                                               "/*",    "#",
                                               "..",    "x",
                                               "\xFF",  std::string(1, '\0'),
                                               "nan",   "\t",
                                               "="};
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (bytes.size() + 1);
    const std::size_t length = random() % 4;
    const std::size_t from = random() % (bytes.size() + 1);
    const auto kind = random() % 8;
    if (kind == 0) {
      bytes.resize(at);
    } else {
      bytes.replace(at, length,
                    kind < 3   ? bytes.substr(from, 1 + length * 4)
                    : kind < 7 ? pieces[random() % pieces.size()]
                               : "");
    }
  }
  return bytes;
}

TEST(Parsers, RefuseOrAcceptDamagedInputButNeverFail) {
  for (const Parser& parser : parsers()) {
    for (const std::string& seed : parser.seeds)
      EXPECT_TRUE(accepts(parser, seed)) << parser.name << ": " << seed;
    for (int i = 0; i < 400; ++i) {
      std::mt19937 random(i);
      const std::string bytes = mutate(parser.seeds[i % parser.seeds.size()], random);
      EXPECT_NO_THROW(accepts(parser, bytes)) << parser.name << ": " << testing::PrintToString(bytes);
    }
  }
}

}  // namespace
}  // namespace kl::test
