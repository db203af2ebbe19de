#include <sys/resource.h>

#include <csignal>

#include "core/support/text.h"
#include "core/support/units.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

namespace fs = std::filesystem;
using Files = Sandbox;

TEST(Text, IsTheSameHoweverItWasSaved) {
  for (const char* saved : {"café\nx",
                            "\xEF\xBB\xBF"
                            "café\r\nx",
                            "caf\xE9\rx"})
    EXPECT_EQ(clean_text(saved, "f"), "café\nx");
  EXPECT_THAT(error_of([] { clean_text("\xFF\xFEk", "f.cl"); }),
              HasSubstr("f.cl: the file is saved as UTF-16"));
  EXPECT_THAT(error_of([] { clean_text(std::string("k\0e\0", 4), "f.cl"); }), HasSubstr("UTF-16"));
}

TEST(Units, HaveThreeSignificantDigits) {
  EXPECT_EQ(format_time(999.6), "1.00 µs");
  EXPECT_EQ(format_time(12345678), "12.3 ms");
  EXPECT_EQ(format_time(4.321e12), "4,320 s");
  EXPECT_EQ(format_bytes(3 << 19), "1.50 MiB");
  EXPECT_EQ(format_number(0.09996), "0.100");
  EXPECT_EQ(format_exact(1e15), "1000000000000000");
}

TEST_F(Files, AFailedWriteLeavesTheOldFileWhole) {
  const std::string file = write("only/old.txt", "old");
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{8, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string error = error_of([&] { write_file_atomically(file, std::string(100, 'n')); });
  ::setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(error, HasSubstr("cannot write " + file));
  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(path("only")), {}), 1);
}

TEST_F(Files, WritingFollowsALinkAndKeepsPermissions) {
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(write("real", "old"), private_file);
  fs::create_symlink("real", path("link"));
  write_file_atomically(path("link"), "new");
  EXPECT_EQ(read_file(path("real")), "new");
  EXPECT_EQ(fs::status(path("real")).permissions(), private_file);
}

}  // namespace
}  // namespace kl::test
