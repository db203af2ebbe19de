// Buffers that kernels only accumulate into, on all of the device's threads.

#include <thread>

#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

using Tallies = DriverTest;

constexpr size_t items = 1 << 17;
/// Several slices' worth, and no whole number of them or of 16 bytes.
constexpr size_t bins = 5003;

std::int64_t operand(size_t item) {
  return static_cast<std::int64_t>(item * 0x9e3779b97f4a7c15);
}

TEST_F(Tallies, GiveEveryOperationsResult) {
  const auto check = [&]<class T>(T start, const std::string& type, const std::string& name, auto combine) {
    const std::string source =
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
        "kernel void k(global " +
        type + "* bins) { size_t i = get_global_id(0); atom_" + name + "(&bins[i * 7 % 5003], (" + type +
        ")(i * 0x9e3779b97f4a7c15)); }";
    std::vector<T> expected(bins, start);
    cl_mem buffer = make_buffer(expected);
    ok(launch(kernel_of(build(source), buffer), items));
    for (size_t i = 0; i < items; ++i)
      expected[i * 7 % bins] = combine(expected[i * 7 % bins], static_cast<T>(operand(i)));
    EXPECT_EQ(read<T>(buffer), expected) << type << " " << name;
  };
  const auto check_order = [&](auto start, const std::string& type) {
    check(start, type, "min", std::ranges::min);
    check(start, type, "max", std::ranges::max);
  };
  const auto check_all = [&](auto start, const std::string& type) {
    check(start, type, "add", std::plus{});
    check(start, type, "sub", std::minus{});
    check(start, type, "and", std::bit_and{});
    check(start, type, "or", std::bit_or{});
    check(start, type, "xor", std::bit_xor{});
    check_order(start, type);
  };
  check_all(std::uint32_t{0x7654321f}, "uint");
  check_all(std::uint64_t{0x7654321f0fff0001}, "ulong");
  check_order(std::int32_t{-5}, "int");
  check_order(std::int64_t{-5}, "long");
}

TEST_F(Tallies, LoseNothingWhenQueuesAddToOneBufferAtOnce) {
  constexpr int launches = 40;
  cl_program program = build(R"(kernel void k(global uint* bins, uint weight) {
    atomic_add(&bins[get_global_id(0) % 5003], weight);
  })");
  cl_mem buffer = make_buffer(std::vector<cl_uint>(bins));
  {
    std::vector<std::jthread> threads;
    for (const cl_uint weight : {1, 1000, 1000000})
      threads.emplace_back([kernel = kernel_of(program, buffer, weight), own_queue = make_queue()] {
        // The short launches keep no tallies.
        for (int i = 0; i < launches; ++i) {
          for (const size_t size : {19 * bins, size_t{100}})
            ok(clEnqueueNDRangeKernel(own_queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
          ok(clFinish(own_queue));
        }
      });
  }
  std::vector<cl_uint> expected(bins, launches * 19 * 1001001);
  std::fill_n(expected.begin(), 100, launches * 20 * 1001001);
  EXPECT_EQ(read<cl_uint>(buffer), expected);
}

}  // namespace
}  // namespace kl::test
