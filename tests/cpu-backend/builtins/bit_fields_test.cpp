// Bit fields, dot products of bytes and float atomics.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <span>
#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

class BitFields : public testing::TestWithParam<IntegerType> {};

TEST_P(BitFields, EveryOffsetAndCountGivesTheBitsOneByOne) {
  const IntegerType type = GetParam();
  const std::size_t side = type.bits + 1;
  const std::vector<std::uint64_t> in = integer_samples(2 * side * side);
  std::vector<std::uint64_t> out(4 * side * side);
  run(build("#define T " + std::string(type.name) + "\n#define T2 " + type.name + R"(2
kernel void test(global const ulong2* in, global ulong4* out) {
  const uint offset = get_global_id(0), count = get_global_id(1), id = count * get_global_size(0) + offset;
  if (offset + count > 8 * sizeof(T)) return;
  const T a = in[id].x, b = in[id].y;
  out[id] = (ulong4)(bitfield_insert((T2)a, (T2)b, offset, count).y, bitfield_extract_signed(a, offset, count),
                     bitfield_extract_unsigned((T2)a, offset, count).x, bit_reverse(a));
})"),
      {{side, side}}, {in, out});
  for (int count = 0; count <= type.bits; ++count) {
    for (int offset = 0; offset + count <= type.bits; ++offset) {
      const std::size_t id = count * side + offset;
      const std::uint64_t a = in[2 * id], b = in[2 * id + 1];
      for (int bit = 0; bit < type.bits; ++bit) {
        const auto result = [&](int which) { return out[4 * id + which] >> bit & 1; };
        const bool in_field = bit >= offset && bit < offset + count;
        ASSERT_EQ(result(0), (in_field ? b >> (bit - offset) : a >> bit) & 1) << offset << " " << count;
        ASSERT_EQ(result(1), count == 0 ? 0 : a >> (offset + std::min(bit, count - 1)) & 1)
            << offset << " " << count;
        ASSERT_EQ(result(2), bit < count ? a >> (offset + bit) & 1 : 0) << offset << " " << count;
        ASSERT_EQ(result(3), a >> (type.bits - 1 - bit) & 1);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Types, BitFields, testing::ValuesIn(integer_types), by_name);

TEST(ByteProducts, EachPairOfSignsIsExactAndSaturates) {
  const std::vector<std::uint64_t> in = integer_samples(2048);
  for (const std::string signs : {"uu", "us", "su", "ss"}) {
    const bool is_unsigned = signs == "uu";
    const auto bytes = [&](int operand) { return signs[operand] == 's' ? "as_char4" : "as_uchar4"; };
    const std::string result = is_unsigned ? "uint" : "int";
    std::string options = "-cl-std=CL3.0 -DR=";
    options.append(result).append(" -DA=").append(bytes(0)).append(" -DB=").append(bytes(1));
    for (const std::string name : {"dot", "dot_acc_sat"})
      options.append(" -Dpacked_")
          .append(name)
          .append("=")
          .append(name)
          .append("_4x8packed_")
          .append(signs)
          .append("_")
          .append(result);
    std::vector<std::int64_t> out(2 * in.size());
    run(build(R"(kernel void test(global const uint4* in, global long4* out) {
  const uint4 v = in[get_global_id(0)];
  out[get_global_id(0)] = (long4)(dot(A(v.x), B(v.y)), packed_dot(v.x, v.y), dot_acc_sat(A(v.x), B(v.y), (R)v.z), packed_dot_acc_sat(v.x, v.y, (R)v.z));
})",
              options),
        {{in.size() / 2}}, {in, out});
    for (std::size_t i = 0; i < in.size() / 2; ++i) {
      const auto byte = [&](int operand, int index) {
        return IntegerType{"", 8, signs[operand] == 's'}.wrap(in[2 * i] >> (32 * operand + 8 * index));
      };
      __int128 sum = 0;
      for (int index = 0; index < 4; ++index) sum += byte(0, index) * byte(1, index);
      const IntegerType word{"", 32, !is_unsigned};
      const auto total = static_cast<std::int64_t>(word.saturate(sum + word.wrap(in[2 * i + 1])));
      const auto plain = static_cast<std::int64_t>(sum);
      ASSERT_THAT(std::span(out).subspan(4 * i, 4), testing::ElementsAre(plain, plain, total, total))
          << signs;
    }
  }
}

TEST(FloatAtomics, NoUpdateIsLostInGlobalOrLocalMemory) {
  for (const Format& format : formats) {
    std::vector<double> out(5);
    std::vector<double> cells(5);
    const Program program =
        build("typedef " + std::string(format.name) + " T; typedef atomic_" + format.name + R"( A;
kernel void test(global A* cells) {
  local A count;
  if (get_local_id(0) == 0) atomic_store(&count, (T)0);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add(cells, (T)1);
  atomic_fetch_sub_explicit(cells + 1, (T)0.5f, memory_order_relaxed, memory_scope_device);
  atomic_fetch_min(cells + 2, get_global_id(0) == 9 ? (T)NAN : -(T)get_global_id(0));
  atomic_fetch_max(cells + 3, (T)get_global_id(0));
  atomic_fetch_add(&count, (T)2);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_fetch_add(cells + 4, atomic_exchange(&count, (T)0));
}
kernel void widen(global A* cells, global double* out) { out[get_global_id(0)] = atomic_load(cells + get_global_id(0)); }
)",
              "-cl-std=CL3.0");
    run(program, {{1024}, {64}}, {cells});
    driver().run(program, "widen", {{5}}, {cells, out});
    EXPECT_THAT(out, testing::ElementsAre(1024, -512, -1023, 1023, 2048)) << format.name;
  }
}

}  // namespace
}  // namespace kl::test
