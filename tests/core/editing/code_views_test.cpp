#include <gmock/gmock.h>

#include <random>

#include "core/editing/code_map.h"
#include "core/editing/line_diff.h"

namespace kl {
namespace {

using Origin = CodeMap::Origin;
using testing::ElementsAre;

TEST(LineDiff, ChangedLinesFaceEachOther) {
  EXPECT_THAT(
      diff_lines(text_lines("a\nb\nc\r\n"), text_lines("a\nx\ny\nc")),
      ElementsAre(DiffRow{0, 0, true}, DiffRow{1, 1, false}, DiffRow{-1, 2, false}, DiffRow{2, 3, true}));
  EXPECT_THAT(diff_lines({}, {"a"}), ElementsAre(DiffRow{-1, 0, false}));
}

TEST(LineDiff, EveryLineAppearsOnceAndInOrder) {
  const std::vector<std::string_view> words = {"a", "b", "c", "d"};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string_view> left(random() % 20), right(random() % 20);
    for (auto* side : {&left, &right}) std::ranges::generate(*side, [&] { return words[random() % 4]; });
    int lefts = 0, rights = 0;
    for (const DiffRow& row : diff_lines(left, right)) {
      ASSERT_TRUE(row.left < 0 || row.left == lefts++);
      ASSERT_TRUE(row.right < 0 || row.right == rights++);
      ASSERT_TRUE(!row.same || left[row.left] == right[row.right]);
    }
    EXPECT_EQ(lefts, left.size());
    EXPECT_EQ(rights, right.size());
  }
}

TEST(CodeMap, AssemblyLosesItsDebugInformationAndKeepsItsLines) {
  const CodeMap map = map_code(
      {CodeLanguage::assembly,
       "\t.text\nk:\n\t.file\t1 \"/tmp\" \"<source>\"\n\t.file\t2 \"inc/a.h\"\n\t.file\t3 \"math.cl\"\n"
       "\t.cfi_startproc\n\t.loc\t1 4 2\n\tadd\n.Ltmp1:\n\t.loc\t2 9 0 is_stmt 0\n\tmul\n\t.loc\t3 5 "
       "1\n\tsqrt\n"
       "\t.section\t.debug_info\n\t.byte 1\n"},
      {"k.cl", "inc/a.h"});
  EXPECT_EQ(map.text, "k:\n\tadd\n\tmul\n\tsqrt\n");
  EXPECT_THAT(map.origins, ElementsAre(Origin{}, Origin{0, 4}, Origin{1, 9}, Origin{}));
}

TEST(CodeMap, PtxDeclaresItsFilesLast) {
  const CodeMap map = map_code(
      {CodeLanguage::ptx, "\t.loc\t1 7 3\n\tadd.f32 %f1, %f2, %f3;\n\t.file\t1 \"<kernel>\"\n"}, {"k.cl"});
  EXPECT_THAT(map.origins, ElementsAre(Origin{0, 7}));
}

TEST(CodeMap, InlinedIrBelongsToTheLineThatCalledIt) {
  const CodeMap map = map_code({CodeLanguage::llvm_ir,
                                "  %1 = fadd float %a, %b, !dbg !5, !tbaa !9\n"
                                "!1 = !DIFile(filename: \"<source>\", directory: \"\")\n!2 = "
                                "!DIFile(filename: \"math.cl\", directory: \"\")\n"
                                "!3 = distinct !DISubprogram(name: \"k\", file: !1)\n!4 = distinct "
                                "!DISubprogram(name: \"f\", file: !2)\n"
                                "!5 = !DILocation(line: 80, scope: !4, inlinedAt: !6)\n!6 = "
                                "!DILocation(line: 3, column: 1, scope: !3)\n"},
                               {"k.cl"});
  EXPECT_EQ(map.text, "  %1 = fadd float %a, %b\n");
  EXPECT_THAT(map.origins, ElementsAre(Origin{0, 3}));
}

TEST(CodeMap, DamagedListingsStillGiveOneOriginForEachLine) {
  const std::vector<std::string> pieces = {
      "\n",          "\t", " ",   "\"",      ".file",     ".loc",          "1", "-1",
      "99999999999", "!",  "!1 ", "!dbg !1", "scope: !1", "inlinedAt: !1", "x"};
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    for (int i = 0; i < 40; ++i) text += pieces[random() % pieces.size()];
    const CodeMap map =
        map_code({seed % 2 == 0 ? CodeLanguage::assembly : CodeLanguage::llvm_ir, text}, {"k.cl"});
    ASSERT_EQ(map.origins.size(), std::ranges::count(map.text, '\n')) << text;
  }
}

}  // namespace
}  // namespace kl
