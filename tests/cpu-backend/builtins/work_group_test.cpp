// Atomics, asynchronous copies and the derived work-item functions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr const char* contended = R"(
kernel void test(global T* cells, global long* out) {
  const T i = get_global_id(0);
  local T count;
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ATOM(inc)(cells)] += 1;
  ATOM(dec)(cells + 1), ATOM(add)(cells + 2, i), ATOM(sub)(cells + 3, i), ATOM(xor)(cells + 4, i + 1);
  ATOM(or)(cells + 5, i), ATOM(and)(cells + 6, ~i), ATOM(min)(cells + 7, i - 5), ATOM(max)(cells + 8, i - 5);
  ATOM(add)(cells + 10, ATOM(xchg)(cells + 9, i));
  for (T seen = 0, found; (found = ATOM(cmpxchg)(cells + 11, seen, seen + 2)) != seen;) seen = found;
  ATOM(inc)(&count);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) ATOM(add)(cells + 12, count);
})";

template <class T>
void check_atomics(const std::string& definitions) {
  constexpr T n = 4096, sum = n * (n - 1) / 2;
  constexpr bool is_signed = std::is_signed_v<T>;
  std::vector<T> cells = {0, 0, 0, 0, 0, 0, T(-1), 7, 7, 0, 0, 0, 0};
  std::vector<std::int64_t> tickets(n);
  run(build(definitions + contended), {{n}, {64}}, {cells, tickets});
  EXPECT_THAT(tickets, Each(1));
  const std::vector<T> expected = {n,
                                   T(-n),
                                   sum,
                                   T(-sum),
                                   n,
                                   n - 1,
                                   T(-n),
                                   is_signed ? T(-5) : 0,
                                   is_signed ? n - 6 : T(-1),
                                   cells[9],
                                   T(sum - cells[9]),
                                   2 * n,
                                   n};
  EXPECT_EQ(cells, expected) << definitions;
}

TEST(Atomics, LoseNoUpdate) {
  check_atomics<std::int32_t>("typedef int T;\n#define ATOM(f) atomic_##f\n");
  check_atomics<std::uint32_t>("typedef uint T;\n#define ATOM(f) atom_##f\n");
  check_atomics<std::int64_t>("typedef long T;\n#define ATOM(f) atom_##f\n");
  check_atomics<std::uint64_t>("typedef ulong T;\n#define ATOM(f) atom_##f\n");
}

TEST(Atomics, OfC11LoseNoUpdate) {
  std::vector<int> ints(5);
  std::vector<float> floats(3);
  run(build(R"(
    kernel void test(global atomic_int* ints, global atomic_float* floats) {
      const int i = get_global_id(0);
      local atomic_uint count;
      if (get_local_id(0) == 0) atomic_init(&count, 0);
      work_group_barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
      work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
      atomic_fetch_add(ints, atomic_load_explicit(&count, memory_order_acquire, memory_scope_work_group));
      atomic_fetch_min_explicit(ints + 1, -i, memory_order_acq_rel);
      if (!atomic_flag_test_and_set((global atomic_flag*)ints + 2)) atomic_fetch_sub(ints + 3, 1);
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
      float seen = -1;
      while (!atomic_compare_exchange_weak(floats, &seen, seen + 0.5f)) continue;
      if (i == 0) {
        atomic_store(ints + 4, 9);
        atomic_flag_clear_explicit((global atomic_flag*)ints + 4, memory_order_release);
        atomic_store_explicit(floats + 1, 3.0f, memory_order_relaxed);
        atomic_store(floats + 2, atomic_exchange(floats + 1, 4.0f) + atomic_xchg((global float*)floats + 2, 1.0f));
      }
    })"),
      {{1000}, {20}}, {ints, floats});
  EXPECT_THAT(ints, ElementsAre(20000, -999, 1, -1, 0));
  EXPECT_THAT(floats, ElementsAre(500, 4, 3));
}

TEST(AsyncCopies, GatherAndScatterVectorsOfThreeAsFour) {
  constexpr std::size_t groups = 3, count = 37;
  std::vector<short> in(4 * 2 * count * groups), out(4 * 3 * count * groups), plain(4 * count * groups);
  std::iota(in.begin(), in.end(), 1);
  run(build(R"(
    kernel void test(global const short3* in, global short3* out, global short3* plain) {
      local short3 tile[37];
      const size_t first = 37 * get_group_id(0);
      prefetch(in, 37);
      event_t events[2];
      events[0] = async_work_group_strided_copy(tile, in + 2 * first, 37, 2, 0);
      wait_group_events(1, events);
      events[0] = async_work_group_strided_copy(out + 3 * first, tile, 37, 3, 0);
      events[1] = async_work_group_copy(plain + first, tile, 37, 0);
      wait_group_events(2, events);
    })"),
      {{5 * groups, 2}, {5, 2}}, {std::as_const(in), out, plain});
  for (std::size_t i = 0; i < out.size(); ++i)
    ASSERT_EQ(out[i], i % 12 < 4 ? in[i / 12 * 8 + i % 4] : 0) << i;
  for (std::size_t i = 0; i < plain.size(); ++i) ASSERT_EQ(plain[i], in[i / 4 * 8 + i % 4]) << i;
}

TEST(WorkItems, HaveLinearIds) {
  std::vector<int> out(6 * 4 * 2);
  run(build(R"(kernel void test(global int* out) {
                 out[get_global_linear_id()] = get_local_linear_id() + 100 * get_enqueued_local_size(0);
               })"),
      {{6, 4, 2}, {3, 2, 2}, {5, 6, 7}}, {out});
  for (int i = 0; i < 48; ++i) EXPECT_EQ(out[i], 300 + i % 3 + i / 6 % 2 * 3 + i / 24 * 6) << i;
}

}  // namespace
}  // namespace kl::test
