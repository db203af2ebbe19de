#include "core/exchange/export.h"

#include <gmock/gmock.h>

#include "core/support/json.h"
#include "tests/core/analysis/made_up.h"

namespace kl {
namespace {

class Export : public testing::Test {
protected:
  Export() {
    run.add("pocl", 2e6, {.tuning = {{"wg", 64}}, .bytes = 4e6}, 1e-9);
    run.add("pocl", 1e6, {.tuning = {{"wg", 128}}}).status = Status::wrong;
    run.add("pocl", 0, {.tuning = {{"wg", 4096}}}).status = Status::skipped;
    run.add("builtin", 1e6, {.tuning = {{"wg", 64}}});
  }

  test::MadeUp run;
};

TEST_F(Export, T4HasMillisecondsAndItsOwnStatuses) {
  const Analysis analysis(run.results);
  const Json results = parse_json(to_t4(analysis, {0, 1, 2}))["results"];
  ASSERT_EQ(results.size(), 3U);
  EXPECT_EQ(results[0]["configuration"].dump(), R"({"wg":64})");
  EXPECT_EQ(results[0]["times"]["runtimes"].size(), 20U);
  EXPECT_NEAR(results[0]["measurements"][0]["value"].get<double>(), 2, 1e-6);
  EXPECT_EQ(results[0]["invalidity"], "correct");
  EXPECT_EQ(results[1]["invalidity"], "correctness");
  EXPECT_EQ(results[1]["correctness"], 0);
  EXPECT_EQ(results[2]["invalidity"], "constraints");
  EXPECT_THROW(to_t4(analysis, {0, 3}), Error);
}

TEST_F(Export, GoogleBenchmarkHasARowForEachSampleAndNoWrongTimes) {
  const Analysis analysis(run.results);
  const Json rows = parse_json(to_google_benchmark(analysis, {0, 1, 2, 3}))["benchmarks"];
  ASSERT_EQ(rows.size(), 49U);
  EXPECT_EQ(rows[19]["name"], "demo/plain/wg:64/flags:default/device:pocl");
  EXPECT_EQ(rows[19]["repetition_index"], 19);
  EXPECT_EQ(rows[19]["real_time"], run.results.cells[0].samples_ns[19]);
  EXPECT_NEAR(rows[19]["bytes_per_second"].get<double>(), 2e9, 100);
  EXPECT_EQ(rows[21]["name"], "demo/plain/wg:64/flags:default/device:pocl_median");
  EXPECT_EQ(rows[21]["run_name"], rows[19]["name"]);
  EXPECT_EQ(rows[21]["run_type"], "aggregate");
  EXPECT_NEAR(rows[21]["real_time"].get<double>(), 2e6, 1);
  EXPECT_EQ(rows[24]["error_occurred"], true);
  EXPECT_NE(rows[24]["name"], rows[24]["run_name"]);
}

}  // namespace
}  // namespace kl
