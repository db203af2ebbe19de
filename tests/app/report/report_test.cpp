#include "app/report/report.h"

#include <gmock/gmock.h>

#include "core/formats/results_file.h"
#include "core/support/files.h"
#include "core/support/json.h"
#include "core/support/text.h"
#include "tests/core/presentation/every_mark.h"

namespace kl::report {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Report : public testing::Test {
protected:
  Report() {
    run.add("builtin", 1000,
            {.problem = {{"n", 8}}, .build = std::make_shared<const Build>(Build{.log = "all is well"})},
            1e-9);
    run.add("builtin", 4000, {.problem = {{"n", 8}}, .flags = "-cl-opt-disable"}, 1e-9);
    Cell& failed = run.add(
        "pocl", 0,
        {.problem = {{"n", 8}}, .build = std::make_shared<const Build>(Build{.log = "<b>log</b>\n```"})});
    failed.status = Status::build_failed;
    failed.message = "=1+1, \"said\" the driver";
    run.results.devices[1].name = "<i>name</i> | *";
  }

  std::string written(const std::string& name, const Graphics& graphics = {}) const {
    write_report(run.results, folder.path() / name, graphics);
    return read_file(folder.path() / name);
  }

  test::MadeUp run;
  TemporaryFolder folder;
  const Graphics drawing{[](const Chart&) { return "<?xml?><svg/>"; }};
};

TEST_F(Report, HtmlOpensOnConclusionsAndEndsOnTheSource) {
  const std::string html = written("report.html", drawing);
  std::size_t position = html.find("<main>");
  for (const char* part :
       {"builtin takes 1.00 µs", "<svg/>", "Measurements", "Flag effects", "4.00× slower", "Failures",
        "Build logs", "all is well", "Method", "Some CPU", "kernel void demo()"}) {
    position = html.find(part, position);
    ASSERT_NE(position, std::string::npos) << part;
  }
  EXPECT_THAT(html, AllOf(Not(HasSubstr("<?xml")), Not(HasSubstr("src=\"")), Not(HasSubstr("<link")),
                          Not(HasSubstr("<script"))));
}

TEST_F(Report, TextStaysText) {
  EXPECT_THAT(written("report.html"), AllOf(HasSubstr("&lt;b&gt;log"), HasSubstr("&lt;i&gt;name"),
                                            Not(HasSubstr("<b>")), Not(HasSubstr("<i>"))));
  EXPECT_THAT(written("report.md"),
              AllOf(HasSubstr(R"(\<i\>name\</i\> \| \*)"), HasSubstr("\n```\n``````\n")));
  EXPECT_THAT(written("report.csv"),
              AllOf(HasSubstr(R"("'=1+1, ""said"" the driver")"), HasSubstr(",'-cl-opt-disable,")));
}

TEST_F(Report, MarkdownLinksToItsChartFiles) {
  EXPECT_THAT(written("my report.md", drawing), HasSubstr("](my%20report-charts/chart-01.svg)"));
  EXPECT_THAT(read_file(folder.path() / "my report-charts/chart-01.svg"), HasSubstr("<svg"));
}

TEST_F(Report, CsvHasARowForEachCellAndAColumnForEachParameter) {
  const auto lines = split(trim(written("report.csv")), '\n');
  ASSERT_EQ(lines.size(), 4U);
  const auto header = split(lines[0], ',');
  const auto row = split(lines[2], ',');
  ASSERT_EQ(row.size(), header.size());
  const auto field = [&](const char* name) {
    return row.at(std::ranges::find(header, name) - header.begin());
  };
  EXPECT_EQ(field("param_n"), "8");
  EXPECT_NEAR(std::stod(field("median_ns")), 4000, 0.01);
}

TEST_F(Report, JsonIsAResultsFileWithVerdicts) {
  const std::string text = written("report.json");
  EXPECT_EQ(parse_results(text, "report.json").cells.size(), 3U);
  EXPECT_EQ(parse_json(text)["analysis"]["cells"][1]["verdict"], "slower");
}

TEST_F(Report, CsvAndJsonGiveMarksAndNoRatioForACellThatCannotWin) {
  run.results = test::every_mark();
  const Json cells = parse_json(written("report.json"))["analysis"]["cells"];
  const auto lines = split(trim(written("report.csv")), '\n');
  EXPECT_THAT(lines[0], HasSubstr(",message,mark,mark_reason,fastest,speed,verdict,warnings"));
  EXPECT_THAT(lines[1], HasSubstr(",correct,Matches the expected data.,true,,,"));
  EXPECT_EQ(cells[2]["mark"], "agrees");
  EXPECT_NEAR(cells[2]["speed"]["value"].get<double>(), 1.0 / 3, 0.01);
  EXPECT_THAT(lines[3], AllOf(HasSubstr(",agrees,"), HasSubstr(",false,0.33")));
  EXPECT_EQ(cells[4]["mark"], "unchecked");
  EXPECT_FALSE(cells[4].contains("speed") || cells[4].contains("fastest_cell"));
  EXPECT_THAT(lines[5], AllOf(HasSubstr("changed no buffer"), HasSubstr(",false,,,")));
}

TEST_F(Report, WithoutQtItSaysWhatIsMissing) {
  EXPECT_THAT(written("report.html"), HasSubstr("kernel-lab-gui"));
  EXPECT_THAT([&] { written("report.pdf"); }, testing::ThrowsMessage<Error>(HasSubstr("kernel-lab-gui")));
  EXPECT_THROW(written("report.docx"), Error);
}

TEST_F(Report, NeverOverwritesItsInput) {
  const auto path = folder.path() / "results.json";
  save_results(run.results, path);
  EXPECT_THROW(report::run({path, {path}}, {}), Error);
}

TEST_F(Report, AComparisonShowsNewFailuresWithTheirLogs) {
  Results before = run.results;
  before.cells[2] = before.cells[0];
  before.cells[2].device = "pocl";
  write_comparison(before, run.results, {}, folder.path() / "changes.html", drawing);
  EXPECT_THAT(read_file(folder.path() / "changes.html"),
              AllOf(HasSubstr("1 of 3 cells stopped working"), HasSubstr("&lt;b&gt;log")));
}

TEST_F(Report, ThousandsOfCellsStayReadable) {
  for (int wg = 1; wg <= 2000; ++wg)
    run.add("builtin", 2000 + wg, {.problem = {{"n", 8}}, .tuning = {{"wg", wg}}});
  const std::string html = written("report.html", drawing);
  EXPECT_THAT(html, HasSubstr("of 2003 cells, the fastest"));
  EXPECT_LT(html.size(), 300'000U);
}

}  // namespace
}  // namespace kl::report
