#include "core/formats/history.h"

#include <gmock/gmock.h>

#include "core/formats/experiment_file.h"
#include "core/formats/recovery.h"
#include "core/formats/results_file.h"
#include "core/model/results.h"
#include "core/support/files.h"

namespace kl {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

Results run_of(const std::string& source, const std::vector<double>& times) {
  Results results{.complete = true, .devices = {{.id = "cpu"}}};
  results.experiments = {
      parse_experiment("format = 1\nsource = 'k.cl'\n[[variants]]\nkernel = 'k'\nglobal = [1]\n", "k.toml")};
  results.experiments[0].files = {{"k.cl", source}};
  for (const double time : times) {
    results.cells.push_back({.experiment = "k",
                             .variant = std::to_string(results.cells.size()),
                             .device = "cpu",
                             .status = time > 0 ? Status::ok : Status::wrong,
                             .samples_ns = {std::abs(time)}});
  }
  return results;
}

TEST(History, SaysWhatEachEditGained) {
  const TemporaryFolder root;
  const History history(root.path(), "/a/k.toml");
  save_results(run_of("slow", {100, 800, 50}), history.new_file());
  save_results(run_of("fast", {50, 100, -1}), history.new_file());
  for (const char* pass : {"parsed", "from the summaries"}) {
    const std::vector<HistoryEntry> runs = history.entries();
    ASSERT_EQ(runs.size(), 2) << pass;
    EXPECT_DOUBLE_EQ(speed_up(runs[0], runs[1]).value(), 4) << "the wrong cell must not count";
    EXPECT_EQ(runs[0].best_ns(), 50);
    EXPECT_EQ(runs[0].failures, 1);
    EXPECT_THAT(changed_files(runs[0], runs[1]), testing::ElementsAre("k.cl"));
  }
  EXPECT_TRUE(History(root.path(), "/b/k.toml").entries().empty());
}

TEST(History, APinGoesWithItsRunAndADamagedRunIsListed) {
  const TemporaryFolder root;
  const History history(root.path(), "k.cl");
  const fs::path file = history.new_file();
  write_file_atomically(file, "{");
  EXPECT_NE(history.entries().at(0).unreadable, "");
  history.pin(file);
  EXPECT_EQ(history.pinned(), file);
  history.remove(file);
  EXPECT_EQ(history.pinned(), "");
  EXPECT_TRUE(history.entries().empty());
}

TEST(Recovery, OnlyAnAbandonedRecordIsAdopted) {
  const TemporaryFolder root;
  const WorkInProgress work{"/a/k.toml", {{"/a/k.cl", "caf\xe9\r\n"}}};
  {
    Recovery living(root.path() / "live");
    living.record(work);
    EXPECT_FALSE(Recovery(root.path() / "live").adopt());
    // A copy has no lock, just as after a kill.
    fs::copy(root.path() / "live", root.path() / "dead");
  }
  EXPECT_TRUE(fs::is_empty(root.path() / "live"));
  Recovery next(root.path() / "dead");
  EXPECT_FALSE(next.adopt("/b/k.toml"));
  EXPECT_EQ(next.adopt("/a/k.cl"), work);
  EXPECT_FALSE(Recovery(root.path() / "dead").adopt());
}

TEST(Recovery, ReadsFormatOneAndLeavesANewerOneAlone) {
  const TemporaryFolder root;
  const auto record = [](char format) {
    return "\xa3"
           "fformat"s +
           format +
           "ftargetb/kgunsaved\xa1"
           "b/kBhi";
  };
  write_file_atomically(root.path() / "1.cbor", record(1));
  write_file_atomically(root.path() / "2.cbor", record(2));
  EXPECT_EQ(Recovery(root.path()).adopt(), (WorkInProgress{"/k", {{"/k", "hi"}}}));
  EXPECT_TRUE(fs::exists(root.path() / "2.cbor"));
}

}  // namespace
}  // namespace kl
