// Shared virtual memory, and images that share a buffer's.

#include <atomic>
#include <numeric>

#include <span>
#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

class Svm : public DriverTest {
protected:
  /// The context frees what is left.
  template <class T = int>
  std::span<T> allocate(std::size_t count, cl_svm_mem_flags flags = CL_MEM_SVM_FINE_GRAIN_BUFFER) {
    return {static_cast<T*>(clSVMAlloc(context, flags, count * sizeof(T), 0)), count};
  }

  void run(cl_kernel kernel, const std::vector<const void*>& pointers, std::size_t items) {
    for (cl_uint index = 0; index < pointers.size(); ++index)
      ok(clSetKernelArgSVMPointer(kernel, index, pointers[index]));
    ok(launch(kernel, items));
    ok(clFinish(queue));
  }
};

TEST_F(Svm, AllocationsAreZeroedAlignedAndChecked) {
  EXPECT_THAT(allocate(100), testing::Each(0));
  void* aligned = clSVMAlloc(context, 0, 10, 4096);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(aligned) % 4096, 0);
  clSVMFree(context, aligned);
  clSVMFree(context, nullptr);
  EXPECT_EQ(clSVMAlloc(context, 0, 0, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context, 0, 8, 3), nullptr);
  EXPECT_EQ(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 8, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, 0), nullptr);
}

TEST_F(Svm, CommandsFillCopyMapAndFreeInOrder) {
  const std::span items = allocate(6, 0);
  const int pattern = 7;
  ok(clEnqueueSVMMemFill(queue, items.data(), &pattern, sizeof pattern, 8, 0, nullptr, nullptr));
  ok(clEnqueueSVMMemcpy(queue, CL_FALSE, &items[3], items.data(), 12, 0, nullptr, nullptr));
  ok(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, items.data(), items.size_bytes(), 0, nullptr, nullptr));
  EXPECT_THAT(items, ElementsAre(7, 7, 0, 7, 7, 0));
  ok(clEnqueueSVMUnmap(queue, items.data(), 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, &items[1], items.data(), 8, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueSVMMemFill(queue, items.data(), &pattern, 3, 6, 0, nullptr, nullptr), CL_INVALID_VALUE);

  const void* inside = &items[2];
  size_t size = 16;
  ok(clEnqueueSVMMigrateMem(queue, 1, &inside, &size, 0, 0, nullptr, nullptr));
  ++size;
  EXPECT_EQ(clEnqueueSVMMigrateMem(queue, 1, &inside, &size, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
  cl_mem view = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 24, items.data());
  EXPECT_TRUE(query<cl_bool>(clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER));
  ok(clReleaseMemObject(view));
  EXPECT_EQ(refusal(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 25, items.data()), CL_INVALID_BUFFER_SIZE);

  void* pointer = items.data();
  void* handed_over = nullptr;
  const auto note = [](cl_command_queue, cl_uint, void** pointers, void* place) {
    *static_cast<void**>(place) = *pointers;
  };
  ok(clEnqueueSVMFree(queue, 1, &pointer, note, static_cast<void*>(&handed_over), 0, nullptr, nullptr));
  ok(clEnqueueSVMFree(queue, 1, &pointer, nullptr, nullptr, 0, nullptr, nullptr));
  ok(clFinish(queue));
  EXPECT_EQ(handed_over, pointer);
  size = 4;
  EXPECT_EQ(clEnqueueSVMMigrateMem(queue, 1, &inside, &size, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Svm, PointersIntoOneAllocationOrTheHeapAreKnownToOverlap) {
  cl_kernel kernel = kernel_of(
      build("kernel void k(global int* a, global int* b) { *a = 1; b[-5] = 2; *a += 10; }", "-kl-check"));
  const std::span first = allocate(8);
  const std::span second = allocate(8);
  std::vector<int> heap(8);
  run(kernel, {first.data(), &second[5]}, 1);
  EXPECT_EQ(first[0], 11);
  run(kernel, {first.data(), &first[5]}, 1);
  EXPECT_EQ(first[0], 12);
  run(kernel, {&heap[1], &heap[6]}, 1);
  EXPECT_EQ(heap[1], 12);
}

TEST_F(Svm, AStoredPointerMayLeadIntoAnArgumentOrFarBeyondThem) {
  // Untouched pages cost nothing.
  const std::size_t far = std::size_t{1} << 29;
  const std::span large = allocate(far + 64);
  const std::span counter = allocate(1);
  const std::span table = allocate<int*>(2);
  ASSERT_NE(large.data(), nullptr);
  table[0] = counter.data();
  table[1] = large.data();
  run(kernel_of(build(R"(
kernel void k(global int* counter, global int* global* table) {
  atomic_inc(counter);
  const int id = get_global_id(0);
  if (id < 64) table[1][(1 << 29) * (id % 2) + id] = *(volatile global int*)table[0];
})",
                      "-cl-std=CL2.0")),
      {counter.data(), static_cast<const void*>(table.data())}, 8192);
  EXPECT_EQ(counter[0], 8192);
  for (std::size_t id = 0; id < 64; ++id) ASSERT_GT(large[far * (id % 2) + id], 0) << id;
}

TEST_F(Svm, HostAndKernelMeetThroughAtomics) {
  const std::span cells = allocate(2, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  cl_kernel kernel =
      kernel_of(build("kernel void k(global atomic_int* c) { atomic_store(c, 1); while (atomic_load(c + 1) "
                      "== 0) {} atomic_store(c, 2); }",
                      "-cl-std=CL3.0"));
  ok(clSetKernelArgSVMPointer(kernel, 0, cells.data()));
  ok(launch(kernel));
  ok(clFlush(queue));
  EXPECT_TRUE(eventually([&] { return std::atomic_ref(cells[0]) == 1; }));
  std::atomic_ref(cells[1]).store(1);
  ok(clFinish(queue));
  EXPECT_EQ(cells[0], 2);
}

TEST_F(Svm, AnImageSharesTheRowsOfABuffer) {
  cl_mem buffer = make_buffer<int>({1, 2, 0, 3, 4, 0});
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  cl_image_desc shape{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2, .image_row_pitch = 12};
  shape.buffer = buffer;
  cl_mem image = own(create(clCreateImage, context, 0, &format, &shape, nullptr));
  EXPECT_EQ(query<size_t>(clGetImageInfo, image, CL_IMAGE_ROW_PITCH), 12);
  ok(launch(
      kernel_of(build("kernel void k(global int* b, image2d_t i) { b[5] = read_imagei(i, (int2)(0, 1)).x; }"),
                buffer, image)));
  EXPECT_EQ(read(buffer)[5], 3);
  shape.image_height = 3;
  EXPECT_EQ(refusal(clCreateImage, context, 0, &format, &shape, nullptr), CL_INVALID_IMAGE_DESCRIPTOR);
  shape.buffer = image;
  EXPECT_EQ(refusal(clCreateImage, context, 0, &format, &shape, nullptr), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  shape.image_height = 2;
  own(create(clCreateImage, context, 0, &format, &shape, nullptr));
}

TEST_F(Svm, CommandsOfNoBytesSucceed) {
  const std::span items = allocate(2);
  const int pattern = 7;
  const void* nowhere = nullptr;
  const size_t size = 0;
  ok(clEnqueueSVMMigrateMem(queue, 1, &nowhere, &size, 0, 0, nullptr, nullptr));
  ok(clEnqueueSVMMigrateMem(queue, 1, &nowhere, nullptr, 0, 0, nullptr, nullptr));
  ok(clEnqueueSVMFree(queue, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
  ok(clEnqueueSVMMemFill(queue, items.data(), &pattern, sizeof pattern, 0, 0, nullptr, nullptr));
  ok(clEnqueueSVMMemcpy(queue, CL_TRUE, items.data(), &pattern, 0, 0, nullptr, nullptr));
  EXPECT_THAT(items, ElementsAre(0, 0));
}

TEST_F(Svm, AnImageOverABufferMayBeMisalignedAndCopiedToTheRestOfIt) {
  const std::span floats = allocate<float>(17);
  std::iota(floats.begin(), floats.end(), 0.0F);
  cl_mem buffer = own(create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64, &floats[1]));
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 2};
  shape.buffer = buffer;
  cl_mem image = own(create(clCreateImage, context, 0, &format, &shape, nullptr));
  EXPECT_FALSE(query<cl_bool>(clGetMemObjectInfo, image, CL_MEM_USES_SVM_POINTER));
  ok(launch(kernel_of(build("kernel void k(read_write image2d_t i) { write_imagef(i, (int2)0, 2 * "
                            "read_imagef(i, (int2)(0, 1))); }",
                            "-cl-std=CL3.0"),
                      image)));

  const auto copy = [&](cl_mem from, size_t offset) {
    return clEnqueueCopyImageToBuffer(queue, from, buffer, Sizes{}.data(), Sizes{1, 1, 1}.data(), offset, 0,
                                      nullptr, nullptr);
  };
  ok(copy(image, 48));
  ok(clFinish(queue));
  EXPECT_THAT(floats.last(4), ElementsAre(10, 12, 14, 16));
  EXPECT_EQ(copy(image, 8), CL_MEM_COPY_OVERLAP);
  shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  EXPECT_EQ(copy(own(create(clCreateImage, context, 0, &format, &shape, nullptr)), 48),
            CL_INVALID_MEM_OBJECT);
}

TEST_F(Svm, ABufferCopiesNoMoreThanAnAllocationHolds) {
  void* shared = clSVMAlloc(context, 0, 64, 0);
  EXPECT_EQ(refusal(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 65, shared), CL_INVALID_BUFFER_SIZE);
  own(create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 64, shared));
  clSVMFree(context, shared);
}

}  // namespace
}  // namespace kl::test
