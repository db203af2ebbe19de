#include "cpu-backend/runtime/transfer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "cpu-backend/runtime/host_memory.h"

namespace kl::cpu {
namespace {

class Transfer : public testing::Test {
protected:
  Box random_box(std::byte* memory, const BoxSize& size) {
    const std::size_t row_pitch = size[0] + random() % 9;
    return {memory + random() % 40, row_pitch, row_pitch * size[1] + random() % 9};
  }

  static std::vector<std::byte*> bytes_of(const Box& box, const BoxSize& size) {
    std::vector<std::byte*> bytes(size[0] * size[1] * size[2]);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      bytes[i] = box.start + i % size[0] + i / size[0] % size[1] * box.row_pitch +
                 i / size[0] / size[1] * box.slice_pitch;
    }
    return bytes;
  }

  std::mt19937 random{1};
  ThreadTeam team{Arena::available_threads()};
};

TEST_F(Transfer, FindsExactlyTheBoxesThatOverlap) {
  std::vector<std::byte> memory(1000);
  for (int trial = 0; trial < 3000; ++trial) {
    const BoxSize size{1 + random() % 4, 1 + random() % 3, 1 + random() % 3};
    const Box a = random_box(memory.data(), size);
    const Box b = random_box(memory.data(), size);
    const auto ours = bytes_of(a, size);
    ASSERT_EQ(boxes_overlap(a, b, size), std::ranges::find_first_of(ours, bytes_of(b, size)) != ours.end());
  }
}

TEST_F(Transfer, FillsAndCopiesTheBoxAndNothingElse) {
  const std::vector pattern{std::byte{1}, std::byte{2}, std::byte{3}};
  for (const BoxSize size : {BoxSize{3, 1, 1}, BoxSize{30, 50, 7}, BoxSize{3 * 50'000, 2, 2}}) {
    std::vector<std::byte> source(1 << 20);
    std::vector<std::byte> target(source.size());
    const Box from = random_box(source.data(), size);
    const Box to = random_box(target.data(), size);
    fill_box(team, from, size, pattern);
    copy_box(team, to, from, size);
    std::vector<std::byte> expected(target.size());
    std::size_t index = 0;
    for (const std::byte* byte : bytes_of(to, size)) expected[byte - target.data()] = pattern[index++ % 3];
    EXPECT_TRUE(target == expected);
    EXPECT_EQ(std::ranges::count(source, std::byte{0}), source.size() - index);
  }
}

TEST(HostMemory, IsAlignedAndStaggered) {
  std::set<std::uintptr_t> page_offsets;
  for (const std::size_t size : {1, 1000, 1 << 20, 2 << 20, 2 << 20, (4 << 20) + 1}) {
    const HostMemory memory(size);
    std::fill_n(memory.data(), size, std::byte{1});
    const auto address = reinterpret_cast<std::uintptr_t>(memory.data());
    EXPECT_EQ(address % HostMemory::alignment, 0);
    if (size >= 1 << 20) page_offsets.insert(address % 4096);
  }
  EXPECT_EQ(page_offsets.size(), 4);
  EXPECT_THROW(HostMemory{SIZE_MAX}, std::bad_alloc);
}

}  // namespace
}  // namespace kl::cpu
