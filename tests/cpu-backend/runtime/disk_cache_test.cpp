#include "cpu-backend/compiler/cache/disk_cache.h"

#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "tests/cpu-backend/temporary_folder.h"

namespace kl::cpu {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
protected:
  std::vector<fs::path> entries() const {
    std::vector<fs::path> paths;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path)) {
      if (entry.path().filename().string().starts_with("llvmcache-")) paths.push_back(entry);
    }
    return paths;
  }

  static constexpr std::uint64_t bound = 1 << 20;
  test::TemporaryFolder folder;
  DiskCache cache{folder.path, bound};
};

TEST_F(Cache, ReturnsWhatWasPut) {
  const std::string value("a\0b", 3);
  EXPECT_EQ(cache.get("key"), std::nullopt);
  cache.put("key", value);
  EXPECT_EQ(DiskCache(folder.path, bound).get("key"), value);
  EXPECT_EQ(cache.get("other"), std::nullopt);
  EXPECT_NE(digest({"ab", "c"}), digest({"a", "bc"}));
}

TEST_F(Cache, TakesDamageForAMiss) {
  cache.put("key", "value");
  const fs::path path = entries().at(0);
  for (std::size_t size = fs::file_size(path); size-- > 0;) {
    cache.put("key", "value");
    std::fstream(path).seekp(static_cast<std::streamoff>(size)) << '!';
    EXPECT_EQ(cache.get("key"), std::nullopt);
    fs::resize_file(path, size);
    EXPECT_EQ(cache.get("key"), std::nullopt);
  }
}

TEST_F(Cache, StaysWithinItsBoundAndSparesOtherFiles) {
  fs::create_directory(folder.path / "0");
  std::ofstream(folder.path / "0" / "thesis.tex") << "mine";
  for (int i = 0; i < 400; ++i) cache.put(std::to_string(i), std::string(10'000, 'x'));
  std::uint64_t total = 0;
  for (const fs::path& path : entries()) total += fs::file_size(path);
  EXPECT_LE(total, bound);
  EXPECT_GE(total, bound / 2);
  EXPECT_TRUE(fs::exists(folder.path / "0" / "thesis.tex"));
}

TEST_F(Cache, ShowsOnlyWholeValuesWhileOthersWrite) {
  const auto use = [&](char letter) {
    const DiskCache own(folder.path, bound);
    for (int i = 0; i < 100; ++i) {
      own.put("key", std::string(10'000, letter));
      const std::string value = own.get("key").value_or("missing");
      ASSERT_EQ(value, std::string(10'000, value[0]));
    }
  };
  const std::jthread other(use, 'a');
  use('b');
}

TEST_F(Cache, DoesWithoutAFolderThatCannotBeMade) {
  std::ofstream(folder.path / "file") << "in the way";
  const DiskCache blocked(folder.path / "file" / "cache", bound);
  blocked.put("key", "value");
  EXPECT_EQ(blocked.get("key"), std::nullopt);
}

}  // namespace
}  // namespace kl::cpu
