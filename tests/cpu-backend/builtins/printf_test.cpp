#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

std::string printed(const std::string& body, std::size_t work_items = 1) {
  const Program program = build("kernel void test() {" + body + "}", "-w");
  testing::internal::CaptureStdout();
  run(program, {{work_items}}, {});
  return testing::internal::GetCapturedStdout();
}

TEST(Printf, FormatsScalars) {
  EXPECT_EQ(printed(R"(
    printf("%d|%5i|%-4u|%+.3d|%#x|%#o|%X|%c|%%\n", -1, 42, 7u, 5, 255, 8, -1, 'z');
    printf("%hhd|%hu|%ld|%lu|%lx\n", (char)-3, (ushort)65535, LONG_MIN, ULONG_MAX, 1ul << 40);
    printf("%f|%8.2f|%e|%G|%a|%f|%F|%.1f\n", 1.5f, -2.256, 1e10f, 1e-7, 0.5f, INFINITY, NAN, 2.5h);
    printf("%s|%6s|%.2s|\n", "one", "two", "three");)"),
            "-1|   42|7   |+005|0xff|010|FFFFFFFF|z|%\n"
            "-3|65535|-9223372036854775808|18446744073709551615|10000000000\n"
            "1.500000|   -2.26|1.000000e+10|1E-07|0x1p-1|inf|NAN|2.5\n"
            "one|   two|th|\n");
}

TEST(Printf, FormatsVectors) {
  EXPECT_EQ(
      printed(
          R"(printf("%2.2v4hlf|%#v2hhx|%v3hd|%v2lu|%.1v2lf|%d", (float4)(1, 2, 3, 4), (uchar2)(0xfa, 0xfb),
                              (short3)(-1, 0, 1), (ulong2)(5, 6), (double2)(0.5, 8), 9);)"),
      "1.00,2.00,3.00,4.00|0xfa,0xfb|-1,0,1|5,6|0.5,8.0|9");
}

TEST(Printf, RefusesWhatDoesNotMatch) {
  EXPECT_EQ(
      printed(
          R"(printf("%d %d %d %d %d %d", printf("a%d"), printf("b%s", 3), printf("c%f", 3), printf("d%n", 0),
                              printf("e%"), printf("f "));)"),
      "f -1 -1 -1 -1 -1 0");
}

TEST(Printf, WritesOnceForEachWorkItemThatCallsIt) {
  std::istringstream text(printed(R"(int i = get_global_id(0); if (i % 7 == 3) printf("%d\n", i);)", 700));
  std::vector<int> numbers(std::istream_iterator<int>(text), {}), expected(100);
  std::ranges::generate(expected, [i = -4]() mutable { return i += 7; });
  std::ranges::sort(numbers);
  EXPECT_EQ(numbers, expected);
}

}  // namespace
}  // namespace kl::test
