#include "core/editing/own_copy.h"

#include <gmock/gmock.h>

#include "core/support/files.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

TEST(OwnCopy, FollowsTheBundleUntilTheUserEditsIt) {
  const TemporaryFolder root;
  const fs::path bundled = make_new_folder(root.path() / "library", "saxpy") / "experiment.toml";
  const auto copy_of = [&](const char* version) {
    write_file_atomically(bundled, version);
    return own_copy(bundled, root.path() / "own");
  };
  EXPECT_EQ(read_file(copy_of("one")), "one");
  const fs::path copy = copy_of("two");
  EXPECT_EQ(read_file(copy), "two");
  write_file_atomically(copy, "mine");
  EXPECT_EQ(read_file(copy_of("three")), "mine");
}

TEST(OwnCopy, AStoredExperimentStaysInsideItsNewFolder) {
  const TemporaryFolder root;
  const fs::path parent = root.path() / "own";
  Experiment experiment{
      .name = "../up", .text = "toml", .files = {{"k.cl", "kernel"}, {"a/../../../common.h", "header"}}};
  const fs::path file = write_experiment(experiment, parent);
  EXPECT_EQ(read_file(file.parent_path() / "../../common.h"), "header");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root.path())) {
    if (entry != fs::directory_entry(parent)) {
      EXPECT_THAT(entry.path().string(), testing::StartsWith((parent / "---up").string()));
    }
  }
  EXPECT_NE(write_experiment(experiment, parent), file);

  experiment.files[root.path() / "absolute.h"] = "no";
  EXPECT_THROW(write_experiment(experiment, parent), Error);
  EXPECT_FALSE(fs::exists(root.path() / "absolute.h"));
}

}  // namespace
}  // namespace kl
