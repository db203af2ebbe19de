#include "core/editing/toml_document.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace kl {
namespace {

using testing::ElementsAre;

const std::string sample = R"(# Größe matters
format = 1

[problem]   # sizes
n = [1024, "2^20"]  # swept
"é" = "é" # accents

[buffers]
x = { type = "float", count = "n" }

[[variants]]
name = "a"
args.x = "x"

# The second one.
[[variants]]
name = "b"
[[variants.steps]]
kernel = "k"
)";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

template <class Edit>
std::string edited(const std::string& text, const Edit& edit) {
  TomlDocument document(text);
  edit(document);
  return document.text();
}

TEST(TomlDocument, ReadsValuesAsSpelledAndKeysInOrder) {
  const TomlDocument document(sample);
  EXPECT_THAT(document.keys({}), ElementsAre("format", "problem", "buffers", "variants"));
  EXPECT_EQ(document.get({"problem", "n"}), R"([1024, "2^20"])");
  EXPECT_EQ(document.get({"problem", "n", 1}), "2^20");
  EXPECT_EQ(document.line({"variants", 1, "name"}), 17);
  EXPECT_EQ(document.kind({"problem", "m"}), TomlDocument::Kind::missing);
}

TEST(TomlDocument, ChangesOnlyTheValue) {
  EXPECT_EQ(edited(sample, [](auto& d) { d.set({"problem", "n"}, "7"); }),
            replaced(sample, R"([1024, "2^20"])", "7"));
  EXPECT_EQ(edited(sample, [](auto& d) { d.set({"problem", "é"}, "7"); }),
            replaced(sample, R"(= "é")", "= 7"));
  EXPECT_EQ(edited("a = 1", [](auto& d) { d.set({"a"}, "22"); }), "a = 22");
}

TEST(TomlDocument, AddsAKeyAtTheEndOfItsTable) {
  EXPECT_EQ(edited(sample, [](auto& d) { d.set({"seed"}, "2"); }),
            replaced(sample, "= 1\n", "= 1\nseed = 2\n"));
  EXPECT_EQ(edited(sample, [](auto& d) { d.set({"buffers", "x", "rtol"}, "0.1"); }),
            replaced(sample, "\"n\" }", "\"n\", rtol = 0.1 }"));
  EXPECT_EQ(edited(sample, [](auto& d) { d.set({"variants", 0, "args", "y"}, "1"); }),
            replaced(sample, "\"x\"\n", "\"x\"\nargs.y = 1\n"));
  EXPECT_EQ(edited(sample, [](auto& d) { d.set({"variants", 1, "work", "flops"}, "1"); }),
            replaced(sample, "\"b\"\n", "\"b\"\nwork = { flops = 1 }\n"));
  EXPECT_EQ(edited(sample, [](auto& d) { d.set({"flags", "a b"}, "\"\""); }),
            sample + "\n[flags]\n\"a b\" = \"\"\n");
  EXPECT_EQ(edited("[a.b]\nc = 1\n", [](auto& d) { d.set({"a", "d"}, "2"); }),
            "[a]\nd = 2\n\n[a.b]\nc = 1\n");
}

TEST(TomlDocument, FollowsTheFilesLineEnds) {
  EXPECT_EQ(edited("[t]\r\na = 1 # one\r\n", [](auto& d) { d.set({"t", "b"}, "2"); }),
            "[t]\r\na = 1 # one\r\nb = 2\r\n");
  EXPECT_EQ(edited("[t]\na = 1", [](auto& d) { d.set({"t", "b"}, "2"); }), "[t]\na = 1\nb = 2\n");
}

TEST(TomlDocument, ErasesRenamesAndDuplicates) {
  EXPECT_EQ(edited(sample, [](auto& d) { d.erase({"buffers", "x", "type"}); }),
            replaced(sample, "type = \"float\", ", ""));
  EXPECT_EQ(edited(sample, [](auto& d) { d.erase({"buffers", "x", "count"}); }),
            replaced(sample, ", count = \"n\"", ""));
  EXPECT_EQ(edited(sample, [](auto& d) { d.erase({"variants", 0}); }),
            replaced(sample, "\n[[variants]]\nname = \"a\"\nargs.x = \"x\"\n", ""));
  EXPECT_EQ(edited(sample, [](auto& d) { d.rename({"problem", "n"}, "size"); }),
            replaced(sample, "n = [", "size = ["));
  EXPECT_EQ(edited(sample, [](auto& d) { d.duplicate({"variants", 1}); }),
            sample + "\n[[variants]]\nname = \"b\"\n[[variants.steps]]\nkernel = \"k\"\n");
}

TEST(TomlDocument, RefusesAnEditThatWouldNotParse) {
  TomlDocument document(sample);
  EXPECT_THROW(document.set({"format"}, "[1"), std::runtime_error);
  EXPECT_THROW(document.rename({"problem", "n"}, "é"), std::runtime_error);
  EXPECT_EQ(document.text(), sample);
}

TEST(TomlDocument, TypedTextIsOneValue) {
  EXPECT_EQ(toml_value("1e-4"), "1e-4");
  EXPECT_EQ(toml_value("n / 2"), "\"n / 2\"");
  for (const std::string typed : {"1 # two", "1] # two", "1]\nformat = [2", "a\"b\\", "1,"}) {
    EXPECT_EQ(TomlDocument("v = " + toml_value(typed)).get({"v"}), typed);
  }
  EXPECT_THAT(split_list("n, min(a, b) , \"c,d\""), ElementsAre("n", "min(a, b)", "\"c,d\""));
}

TEST(TomlDocument, RandomEditsAgreeWithAMapAndKeepComments) {
  const std::vector<TomlPath> tables = {{},
                                        {"problem"},
                                        {"buffers", "x"},
                                        {"buffers", "y"},
                                        {"new"},
                                        {"variants", 0, "args"},
                                        {"variants", 1},
                                        {"variants", 1, "steps", 0}};
  const std::vector<std::string> values = {"1",    "-2.5e3",        "[1, [2]]", "{ a = \"}\" }",
                                           "true", "[\n  1, # é\n]"};
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    TomlDocument document(sample);
    std::map<TomlPath, std::string> expected;
    for (int step = 0; step < 40; ++step) {
      const TomlPath path = tables[random() % tables.size()] / ("ké" + std::to_string(random() % 3));
      expected[path] = random() % 3 == 0 ? "" : values[random() % values.size()];
      expected[path].empty() ? document.erase(path) : document.set(path, expected[path]);
    }
    for (const auto& [path, value] : expected) ASSERT_EQ(document.get(path), value) << document.text();
    for (const char* comment : {"# Größe matters", "# sizes", "# swept", "# accents", "# The second one."}) {
      EXPECT_THAT(document.text(), testing::HasSubstr(comment));
    }
  }
}

}  // namespace
}  // namespace kl
