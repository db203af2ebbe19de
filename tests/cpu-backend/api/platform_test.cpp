#include <cstring>

#include "tests/cpu-backend/api/driver_test.h"
#include "tests/cpu-backend/direct/driver.h"

namespace kl::test {
namespace {

using Platform = DriverTest;

TEST_F(Platform, HasOneCpuDevice) {
  EXPECT_EQ(query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "Kernel Lab");
  EXPECT_THAT(query_text(clGetDeviceInfo, device, CL_DEVICE_VERSION), testing::StartsWith("OpenCL 3.1 "));
  cl_uint count = 9;
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0);
  EXPECT_EQ(clGetDeviceIDs(platform, 1 << 20, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
}

TEST_F(Platform, AnswersEveryDeviceQueryOfTheCoreApi) {
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; ++name) {
    // These numbers belong to extensions, or to nothing.
    if (name == 0x105E || name == 0x105F) continue;
    size_t size = 0;
    EXPECT_EQ(clGetDeviceInfo(device, name, 0, nullptr, &size), CL_SUCCESS) << std::hex << name;
  }
  char small = 0;
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_NAME, 1, &small, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Platform, FillsEveryDispatchSlotButDirect3D) {
  const cl_icd_dispatch* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
  std::array<void*, sizeof *table / sizeof(void*)> slots{};
  std::memcpy(slots.data(), table, sizeof *table);
  constexpr int direct3d_slots = 6 + 10;
  EXPECT_EQ(std::ranges::count(slots, nullptr), direct3d_slots);
}

TEST_F(Platform, RefusesWhatItReportsAsAbsent) {
  EXPECT_FALSE(query<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_PIPE_SUPPORT));
  EXPECT_EQ(refusal(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);

  const std::array<cl_queue_properties, 3> on_device{
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  EXPECT_EQ(refusal(clCreateCommandQueueWithProperties, context, device, on_device.data()),
            CL_INVALID_QUEUE_PROPERTIES);
}

TEST_F(Platform, RejectsReleasedMistypedAndWildHandles) {
  cl_mem buffer = create(clCreateBuffer, context, 0, 4, nullptr);
  EXPECT_EQ(clRetainKernel(reinterpret_cast<cl_kernel>(buffer)), CL_INVALID_KERNEL);
  ok(clReleaseMemObject(buffer));
  EXPECT_EQ(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
  cl_kernel kernel = kernel_of(build("kernel void k(global int* p) {}"));
  const cl_ulong number = 12345;
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof number, &number), CL_INVALID_MEM_OBJECT);
}

TEST_F(Platform, ValidatesAndKeepsContextProperties) {
  const auto id = reinterpret_cast<cl_context_properties>(platform);
  std::vector<cl_context_properties> properties{CL_CONTEXT_PLATFORM, id, 0};
  cl_context other =
      own(create(clCreateContextFromType, properties.data(), CL_DEVICE_TYPE_CPU, nullptr, nullptr));
  EXPECT_EQ(query_list<cl_context_properties>(clGetContextInfo, other, CL_CONTEXT_PROPERTIES), properties);
  properties.insert(properties.begin(), {CL_CONTEXT_PLATFORM, id});
  EXPECT_EQ(refusal(clCreateContext, properties.data(), 1, &device, nullptr, nullptr), CL_INVALID_PROPERTY);
  cl_event foreign = own(create(clCreateUserEvent, other));
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &foreign, nullptr), CL_INVALID_CONTEXT);
}

TEST_F(Platform, DestroysAContextAfterItsLastObject) {
  cl_context other = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_mem buffer = create(clCreateBuffer, other, 0, 4, nullptr);
  bool destroyed = false;
  ok(clSetContextDestructorCallback(
      other, [](cl_context, void* flag) { *static_cast<bool*>(flag) = true; }, &destroyed));
  ok(clReleaseContext(other));
  EXPECT_FALSE(destroyed);
  ok(clReleaseMemObject(buffer));
  EXPECT_TRUE(destroyed);
}

TEST_F(Platform, RunsKernelsOnSubDevices) {
  const auto units = query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  if (units < 2) GTEST_SKIP() << "one processor cannot be partitioned";
  std::vector<cl_device_partition_property> counts{CL_DEVICE_PARTITION_BY_COUNTS, 1, units, 0, 0};
  std::array<cl_device_id, 2> parts{};
  EXPECT_EQ(clCreateSubDevices(device, counts.data(), 2, parts.data(), nullptr),
            CL_INVALID_DEVICE_PARTITION_COUNT);
  counts[2] = units - 1;
  EXPECT_EQ(clCreateSubDevices(device, counts.data(), 1, parts.data(), nullptr), CL_INVALID_VALUE);
  ok(clCreateSubDevices(device, counts.data(), 2, parts.data(), nullptr));
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), units - 1);
  EXPECT_EQ(query<cl_device_id>(clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device);
  EXPECT_EQ(query_list<cl_device_partition_property>(clGetDeviceInfo, parts[0], CL_DEVICE_PARTITION_TYPE),
            counts);

  context = own(create(clCreateContext, nullptr, 2, parts.data(), nullptr, nullptr));
  EXPECT_EQ(refusal(clCreateCommandQueue, context, device, 0), CL_INVALID_DEVICE);
  cl_program program = make_program("kernel void k(global int* p) { *p = PART; }");
  ok(clBuildProgram(program, 1, &parts[0], "-DPART=1", nullptr, nullptr));
  ok(clBuildProgram(program, 1, &parts[1], "-DPART=2", nullptr, nullptr));
  for (const int part : {1, 2}) {
    device = own(parts.at(part - 1));
    queue = make_queue();
    EXPECT_EQ(result_of(program), part);
  }
}

TEST_F(Platform, PartitionsEquallyOnlyIntoSmallerParts) {
  const auto units = query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  if (units < 2) GTEST_SKIP() << "one processor cannot be partitioned";
  cl_uint count = 0;
  const auto partition = [&](cl_device_partition_property size) {
    const std::array<cl_device_partition_property, 3> properties{CL_DEVICE_PARTITION_EQUALLY, size, 0};
    return clCreateSubDevices(device, properties.data(), 0, nullptr, &count);
  };
  EXPECT_EQ(partition(0), CL_INVALID_VALUE);
  EXPECT_EQ(partition(units), CL_DEVICE_PARTITION_FAILED);
  EXPECT_EQ(partition(units + 1), CL_INVALID_DEVICE_PARTITION_COUNT);
  ok(partition(1));
  EXPECT_EQ(count, units);
}

TEST_F(Platform, ReportsTheRoundingModesThatDoubleRequires) {
  constexpr cl_device_fp_config required = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |
                                           CL_FP_ROUND_TO_INF | CL_FP_INF_NAN | CL_FP_DENORM;
  EXPECT_EQ(query<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_DOUBLE_FP_CONFIG), required);
}

TEST_F(Platform, SharesAProcessWithPocl) {
  const std::string source = "kernel void k(global int* p) { *p += 21; }";
  EXPECT_EQ(result_of(build(source), 1), 22);
  const Driver pocl("/etc/OpenCL/vendors/pocl.icd");
  std::vector<int> value{2};
  pocl.run(pocl.build(source), "k", {.global = {1}}, {value});
  EXPECT_EQ(value[0], 23);
  EXPECT_EQ(result_of(build(source, "-cl-opt-disable"), 3), 24);
}

TEST_F(Platform, EveryListedLanguageVersionKnowsItsNumber) {
  std::vector<int> numbers;
  for (const auto& listed :
       query_list<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
    if (listed.version < CL_MAKE_VERSION(1, 2, 0)) continue;
    const std::string option = "-Werror -cl-std=CL" + std::to_string(CL_VERSION_MAJOR(listed.version)) + "." +
                               std::to_string(CL_VERSION_MINOR(listed.version));
    numbers.push_back(result_of(build(
        "kernel void k(global int* x) { *x = __OPENCL_C_VERSION__ + __OPENCL_VERSION__ - CL_VERSION_3_1; }",
        option)));
  }
  EXPECT_THAT(numbers, ElementsAre(120, 300, 310));
}

TEST_F(Platform, TheSlotAfterThoseOfOpencl3SuggestsALocalSize) {
  const cl_icd_dispatch* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
  clGetKernelSuggestedLocalWorkSizeKHR_fn suggest = nullptr;
  std::memcpy(static_cast<void*>(&suggest),
              static_cast<const void*>(&table->clSetContextDestructorCallback + 1), sizeof suggest);
  cl_mem out = make_buffer<int>({0});
  cl_kernel kernel = kernel_of(
      build("kernel void k(global int* x) { if (!get_global_id(0)) *x = get_local_size(0); }"), out);
  const size_t global = 6000;
  size_t local = 0;
  ok(suggest(queue, kernel, 1, nullptr, &global, &local));
  ok(launch(kernel, global));
  EXPECT_EQ(read(out)[0], local);
}

}  // namespace
}  // namespace kl::test
