#include <sys/resource.h>

#include <numeric>

#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

class Buffer : public DriverTest {
protected:
  static std::vector<int> counting(size_t count) {
    std::vector<int> items(count);
    std::iota(items.begin(), items.end(), 0);
    return items;
  }

  cl_mem part_of(cl_mem buffer, cl_buffer_region region, cl_mem_flags flags = 0) {
    return own(create(clCreateSubBuffer, buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region));
  }
};

TEST_F(Buffer, ValidatesItsCreation) {
  int word = 0;
  const auto limit = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  EXPECT_EQ(refusal(clCreateBuffer, context, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(clCreateBuffer, context, 0, limit + 1, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(clCreateBuffer, context, 0, 4, &word), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(refusal(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(refusal(clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word),
            CL_INVALID_VALUE);
}

TEST_F(Buffer, ReportsAnAllocationThatFails) {
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit none{0, usual.rlim_max};
  cl_int code = CL_SUCCESS;
  // The first exception needs memory of its own.
  refusal(clCreateBuffer, context, 0, 0, nullptr);
  ok(clReleaseMemObject(create(clCreateBuffer, context, 0, 4, nullptr)));
  setrlimit(RLIMIT_AS, &none);
  cl_mem buffer = clCreateBuffer(context, 0, 64 << 20, nullptr, &code);
  setrlimit(RLIMIT_AS, &usual);
  EXPECT_EQ(buffer, nullptr);
  EXPECT_EQ(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST_F(Buffer, CopiesAndFillsLargeRanges) {
  std::vector<int> expected = counting(1'000'003);
  cl_mem buffer = make_buffer(expected);
  ok(clEnqueueCopyBuffer(queue, buffer, buffer, 4, 2'000'004, 1'999'996, 0, nullptr, nullptr));
  std::copy_n(&expected[1], 499'999, &expected[500'001]);
  const std::array pattern{7, -7};
  ok(clEnqueueFillBuffer(queue, buffer, pattern.data(), sizeof pattern, 8, 800'008, 0, nullptr, nullptr));
  for (size_t i = 2; i < 200'004; ++i) expected[i] = pattern[i % 2];
  EXPECT_EQ(read(buffer), expected);
}

TEST_F(Buffer, RejectsRangesThatWrapOrOverlap) {
  cl_mem buffer = make_buffer(counting(128));
  int word = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 4, &word, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, &word, 4, 2, 4, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, part_of(buffer, {0, 256}), part_of(buffer, {128, 256}), 128, 4, 8, 0,
                                nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  const Sizes zero{};
  const Sizes far{0, SIZE_MAX / 8 + 1, 0};
  const Sizes region{4, 1, 1};
  EXPECT_EQ(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, far.data(), zero.data(), region.data(), 8, 0, 0,
                                    0, &word, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Buffer, MovesRectangles) {
  cl_mem grid = make_buffer(counting(32));
  const Sizes zero{};
  const Sizes origin{4, 1, 0};
  const Sizes region{8, 2, 2};
  std::vector<int> host(8);
  ok(clEnqueueReadBufferRect(queue, grid, CL_TRUE, origin.data(), zero.data(), region.data(), 16, 64, 0, 0,
                             host.data(), 0, nullptr, nullptr));
  EXPECT_THAT(host, ElementsAre(5, 6, 9, 10, 21, 22, 25, 26));

  cl_mem square = make_buffer(std::vector<int>(8));
  const Sizes halves{8, 2, 1};
  const Sizes right{8, 0, 0};
  ok(clEnqueueWriteBufferRect(queue, square, CL_FALSE, zero.data(), zero.data(), halves.data(), 16, 0, 0, 0,
                              host.data(), 0, nullptr, nullptr));
  // The rows interleave without meeting.
  ok(clEnqueueCopyBufferRect(queue, square, square, zero.data(), right.data(), halves.data(), 16, 0, 16, 0, 0,
                             nullptr, nullptr));
  EXPECT_THAT(read(square), ElementsAre(5, 6, 5, 6, 9, 10, 9, 10));
}

TEST_F(Buffer, CopiesRectanglesWithinItself) {
  cl_mem buffer = make_buffer<char>({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  const auto copy = [&](Sizes from, Sizes to, Sizes region, size_t row_pitch, size_t slice_pitch) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, from.data(), to.data(), region.data(), row_pitch,
                                   slice_pitch, row_pitch, slice_pitch, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copy({0, 0, 0}, {1, 1, 0}, {2, 2, 1}, 4, 0), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy({0, 0, 0}, {4, 0, 0}, {2, 2, 1}, 4, 12), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy({0, 0, 0}, {2, 0, 0}, {2, 1, 2}, 4, 6), CL_INVALID_VALUE);
  // With the pitches left to the region, x = 2 is the start of the second row.
  ok(copy({0, 0, 0}, {2, 0, 0}, {2, 3, 1}, 0, 0));
  EXPECT_THAT(read<char>(buffer), ElementsAre(0, 1, 0, 1, 0, 1, 0, 1, 8, 9, 10, 11));
}

TEST_F(Buffer, CopiesNothingForASizeOfZero) {
  cl_mem buffer = make_buffer(counting(2));
  ok(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4, 0, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 12, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_THAT(read(buffer), ElementsAre(0, 1));
}

TEST_F(Buffer, StartsAsZerosWhereOthersWereReleased) {
  for (const size_t size : {4, 500, 4096, 65536, 512 << 10, 4 << 20}) {
    std::vector<char> old(size, 'x');
    std::array<cl_mem, 8> others{};
    for (cl_mem& other : others)
      other = create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, size, old.data());
    // Those that stay keep the freed blocks from going back to the system.
    for (size_t i = 0; i < others.size(); i += 2) {
      ok(clReleaseMemObject(others[i]));
      own(others[i + 1]);
    }
    for (const cl_mem_flags flags : {CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR}) {
      const std::vector<char> bytes = read<char>(own(create(clCreateBuffer, context, flags, size, nullptr)));
      EXPECT_EQ(std::ranges::count(bytes, 0), size);
    }
  }
}

TEST_F(Buffer, SubBufferIsAWindowWithInheritedFlags) {
  cl_mem buffer = make_buffer(counting(64), CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY);
  cl_mem part = part_of(buffer, {128, 8});
  EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS),
            CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  EXPECT_EQ(query<size_t>(clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
  ok(launch(kernel_of(build("kernel void k(global int* p) { p[1] = -1; }"), part)));
  EXPECT_THAT(read(part), ElementsAre(32, -1));
  EXPECT_EQ(read(buffer)[33], -1);
  int word = 0;
  EXPECT_EQ(clEnqueueWriteBuffer(queue, part, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);

  const auto refused = [&](cl_mem parent, cl_buffer_region region, cl_mem_flags flags) {
    return refusal(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(refused(buffer, {0, 4}, CL_MEM_READ_WRITE), CL_INVALID_VALUE);
  EXPECT_EQ(refused(buffer, {0, 4}, CL_MEM_HOST_WRITE_ONLY), CL_INVALID_VALUE);
  EXPECT_EQ(refused(buffer, {128, 129}, 0), CL_INVALID_VALUE);
  EXPECT_EQ(refused(buffer, {4, 4}, 0), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(refused(part, {0, 4}, 0), CL_INVALID_MEM_OBJECT);
}

TEST_F(Buffer, UsesAHostPointerInPlaceWhateverItsAlignment) {
  std::vector<int> host = counting(1 + 16 * 64);
  cl_mem buffer = own(create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4 * 16 * 64, &host[1]));
  for (const char* options : {"", "-cl-opt-disable"}) {
    ok(launch(
        kernel_of(build("kernel void k(global int16* p) { p[get_global_id(0)] *= 2; }", options), buffer),
        64));
  }
  void* mapped = create(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 8, 4, 0, nullptr, nullptr);
  EXPECT_EQ(mapped, &host[3]);
  EXPECT_EQ(host.back(), 4 * 16 * 64);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
  ok(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Buffer, LivesUntilItsCommandsHaveRun) {
  cl_mem source = create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 8, counting(2).data());
  std::string calls;
  ok(clSetMemObjectDestructorCallback(
      source, [](cl_mem, void* text) { *static_cast<std::string*>(text) += "a"; }, &calls));
  ok(clSetMemObjectDestructorCallback(
      source, [](cl_mem, void* text) { *static_cast<std::string*>(text) += "b"; }, &calls));
  cl_mem target = make_buffer<int>({9, 9});
  cl_event gate = make_user_event();
  cl_event copied = nullptr;
  ok(clEnqueueCopyBuffer(queue, source, target, 0, 0, 8, 1, &gate, &copied));
  own(copied);
  ok(clReleaseMemObject(source));
  EXPECT_EQ(calls, "");
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_THAT(read(target), ElementsAre(0, 1));
  EXPECT_EQ(calls, "ba");
}

}  // namespace
}  // namespace kl::test
