// What OpenCL C 2.0 and 3.0 and C++ for OpenCL add.

#include <numeric>

#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

class Language : public DriverTest {
protected:
  cl_int launch_in_groups(cl_kernel kernel, const Sizes& global, const Sizes& local) const {
    return clEnqueueNDRangeKernel(queue, kernel, 3, nullptr, global.data(), local.data(), 0, nullptr,
                                  nullptr);
  }

  std::string failure_of(const std::string& source, const char* options) {
    cl_program program = make_program(source);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    return log_of(program);
  }
};

const std::array modern{"-cl-std=CL2.0", "-cl-std=CL3.0 -cl-opt-disable", "-cl-std=CLC++ -kl-check"};

TEST_F(Language, AGenericPointerKnowsItsAddressSpaceWhereverItHasBeen) {
  for (const char* options : modern) {
    cl_mem out = make_buffer(std::vector(128, 3));
    ok(launch_in_groups(kernel_of(build(R"(
int space(int* p) { return (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p); }
kernel void k(global int* out) {
  local int shared[64];
  const int id = get_global_id(0);
  int own[2] = {0, 7};
  shared[id % 64] = 5;
  int* choices[4] = {out + id, shared + id % 64, own + id / 127 + (id < 127), 0};
  int* p = choices[id % 4];
  if (p) *p += 1;
  const int value = p ? *p : (to_local(p) != 0) + (to_global(p) != 0) + (to_private(p) != 0);
  out[id] = 1000 * space(own) + 10 * value + (p ? space(p) : 0);
})",
                                        options),
                                  out),
                        {128, 1, 1}, {64, 1, 1}));
    const std::vector<int> found = read(out);
    for (std::size_t id = 0; id < found.size(); ++id)
      ASSERT_EQ(found[id], (std::array{4041, 4062, 4084, 4000}[id % 4])) << options;
  }
}

TEST_F(Language, AGenericPointerToNamedMemoryIsVectorisedAsANamedOne) {
  cl_kernel kernel = kernel_of(build("void twice(float* p, int i) { p[i] *= 2; } kernel void k(global float* "
                                     "x) { twice(x, get_global_id(0)); }",
                                     "-cl-std=CL2.0"),
                               make_buffer(std::vector(256, 1.0F)));
  ok(launch(kernel, 256));
  EXPECT_THAT(query_text(clGetKernelInfo, kernel, CL_KERNEL_IR_KL), Not(HasSubstr("addrspace(4)")));
}

TEST_F(Language, ProgramVariablesLastAcrossKernelsAndVersionsUntilTheNextBuild) {
  for (const char* options : modern) {
    const std::string source = R"(
global int total = 5;
const global int steps[2] = {1, 10};
const global int* global stride = &steps[1];
global int floor_count;
int next() { static global int calls = 100; return ++calls; }
kernel void add(int n) { total += n * *stride; floor_count = next(); }
kernel void k(global int* out) { *out = total + 1000 * (next() + floor_count) * (stride == steps + 1); })";
    cl_program program = build(source, options);
    cl_kernel add = own(create(clCreateKernel, program, "add"));
    for (const int n : {1, 2}) {
      ok(clSetKernelArg(add, 0, sizeof n, &n));
      ok(launch(add));
    }
    EXPECT_EQ(result_of(program), 205035) << options;
    EXPECT_EQ(result_of(build(source, options)), 101005) << options;
    EXPECT_GE(
        query<size_t>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
        20);
  }
}

TEST_F(Language, CppHasTemplatesClassesLambdasAndConstructedVariables) {
  cl_program program = build(R"(
template <class T> struct Sum {
  T value;
  Sum(T start) : value(twice(start)) {}
  ~Sum() { value = 0; }
  static T twice(T x) { return 2 * x; }
  Sum& operator+=(T x) { value += x; return *this; }
};
int seed = 20;
Sum<int> shared(seed);
kernel void k(global int* out) {
  Sum<float> own(0.5f);
  auto add = [&](int x) { own += x; };
  add(shared.value);
  *out = own.value;
})",
                             "-cl-std=CLC++2021");
  EXPECT_EQ(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_EQ(result_of(program), 41);
  EXPECT_TRUE(query<cl_bool>(clGetProgramInfo, program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
}

TEST_F(Language, BlocksAreCalledDirectly) {
  for (const char* options : {"-cl-std=CL2.0", "-cl-std=CL2.0 -cl-opt-disable"}) {
    const std::string source =
        "kernel void k(global int* out) { int n = *out; int (^add)(int) = ^(int x) { return x + n; }; int "
        "(^one)(void) = ^{ return 1; }; *out = add(one()); }";
    EXPECT_EQ(result_of(build(source, options), 4), 5);
  }
}

TEST_F(Language, WhatTheDeviceLacksIsNamed) {
  EXPECT_THAT(failure_of("kernel void k(read_only pipe int p) {}", "-cl-std=CL2.0"),
              HasSubstr("'p' is a pipe"));
  EXPECT_THAT(failure_of("kernel void k() { get_kernel_work_group_size(^{}); }", "-cl-std=CL2.0"),
              HasSubstr("device queues"));
  EXPECT_THAT(failure_of("__attribute__((intel_reqd_sub_group_size(4))) kernel void k() {}", ""),
              HasSubstr("8, 16, 32 or 64"));
  EXPECT_THAT(failure_of("global char big[1 << 27]; kernel void k() {}", "-cl-std=CL3.0"),
              HasSubstr("'big' is larger"));
}

TEST_F(Language, TheLastGroupIsSmallerFromOpenclC2) {
  const std::string source = R"(
kernel void k(global int* out) {
  local int count;
  if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&count);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)] +=
      count + 1000 * (get_local_size(0) * get_local_size(1) * get_local_size(2));
})";
  for (const char* options : modern) {
    cl_program program = build(source, options);
    for (const Sizes& global :
         {Sizes{64, 4, 2}, Sizes{70, 4, 2}, Sizes{5, 5, 3}, Sizes{96, 7, 2}, Sizes{64, 4, 2}}) {
      const Sizes local{32, 4, 2};
      cl_mem out = make_buffer(std::vector(global[0] * global[1] * global[2] + 1, 0));
      ok(launch_in_groups(kernel_of(program, out), global, local));
      const std::vector<int> found = read(out);
      EXPECT_EQ(found.back(), 0);
      for (std::size_t id = 0; id + 1 < found.size(); ++id) {
        std::size_t size = 1001;
        for (std::size_t d = 0, rest = id; d < 3; rest /= global[d++])
          size *= std::min(local[d], global[d] - rest % global[d] / local[d] * local[d]);
        ASSERT_EQ(found[id], size) << options << " " << global[0] << " " << id;
      }
    }
  }
  for (const char* options : {"", "-cl-std=CL3.0 -cl-uniform-work-group-size"})
    EXPECT_EQ(launch_in_groups(kernel_of(build(source, options), make_buffer(std::vector(9, 0))), {9, 1, 1},
                               {4, 1, 1}),
              CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Language, QueriesGiveTheSubGroupsThatALaunchGets) {
  const std::string source = "kernel void k(global int* out) { *out = get_max_sub_group_size(); }";
  const auto ask = [&](cl_kernel kernel, cl_kernel_sub_group_info name, const std::vector<size_t>& input) {
    return query_list<size_t>(clGetKernelSubGroupInfo, kernel, device, name, input.size() * sizeof(size_t),
                              input.data());
  };
  EXPECT_EQ(result_of(build(source, "-cl-opt-disable")), 16);
  EXPECT_EQ(result_of(build(source, "-kl-sub-group-size=64")), 64);
  cl_program program =
      build("__attribute__((intel_reqd_sub_group_size(32))) " + source, "-kl-sub-group-size=8");
  EXPECT_EQ(result_of(program), 32);
  cl_kernel kernel = kernel_of(program);
  EXPECT_THAT(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, {10, 7}), ElementsAre(32));
  EXPECT_THAT(ask(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, {10, 7}), ElementsAre(3));
  EXPECT_THAT(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {3}), ElementsAre(96, 1, 1));
  EXPECT_THAT(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, {129}), ElementsAre(0, 0, 0));
  EXPECT_THAT(ask(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, {}), ElementsAre(128));
  EXPECT_THAT(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, {}), ElementsAre(32));
  EXPECT_EQ(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0, nullptr, 0,
                                    nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Language, TheSuggestedLocalSizeIsTheOneThatALaunchGets) {
  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR"));
  cl_mem out = make_buffer<int>({0});
  cl_kernel kernel = kernel_of(build("kernel void k(global int* out) { *out = get_local_size(0); }"), out);
  const size_t global = 6000;
  size_t local = 0;
  ok(suggest(queue, kernel, 1, nullptr, &global, &local));
  ok(launch(kernel, global));
  EXPECT_THAT(read(out), ElementsAre(local));
  EXPECT_EQ(suggest(queue, kernel, 1, nullptr, nullptr, &local), CL_INVALID_GLOBAL_WORK_SIZE);
}

TEST_F(Language, TheReportedVersionOfCppIsThatOfThePlainOption) {
  const auto version =
      query<cl_version>(clGetDeviceInfo, device, CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT);
  EXPECT_EQ(result_of<cl_uint>(
                build("kernel void k(global uint* out) { *out = __OPENCL_CPP_VERSION__; }", "-cl-std=CLC++")),
            100 * CL_VERSION_MAJOR(version) + 10 * CL_VERSION_MINOR(version));
}

TEST_F(Language, OnlyABuiltProgramIsAskedAboutConstructors) {
  const std::string source = "kernel void k() {}";
  for (const cl_program_info name :
       {CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT}) {
    EXPECT_EQ(clGetProgramInfo(make_program(source), name, 0, nullptr, nullptr),
              CL_INVALID_PROGRAM_EXECUTABLE);
    EXPECT_FALSE(query<cl_bool>(clGetProgramInfo, build(source), name));
  }
}

TEST_F(Language, ARequiredSizeRulesOutOtherShapes) {
  const auto requiring = [&](const std::string& size) {
    return kernel_of(
        build("__attribute__((reqd_work_group_size(" + size + "))) kernel void k() {}", "-cl-std=CL3.0"));
  };
  const auto size_for_two_sub_groups = [&](cl_kernel kernel) {
    const size_t count = 2;
    return query_list<size_t>(clGetKernelSubGroupInfo, kernel, device,
                              CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count, &count);
  };
  EXPECT_THAT(size_for_two_sub_groups(requiring("32, 1, 1")), ElementsAre(32, 1, 1));
  EXPECT_THAT(size_for_two_sub_groups(requiring("20, 1, 1")), ElementsAre(0, 0, 0));
  EXPECT_THAT(size_for_two_sub_groups(requiring("8, 4, 1")), ElementsAre(0, 0, 0));
  EXPECT_EQ(launch(requiring("8, 4, 1"), 8), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_F(Language, TheLastGroupIsSmallerThanARequiredSizeToo) {
  cl_mem out = make_buffer(std::vector(6, 0));
  ok(launch(kernel_of(build("__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global int* out) { "
                            "out[get_global_id(0)] = 10 * get_enqueued_local_size(0) + get_local_size(0); }",
                            "-cl-std=CL3.0"),
                      out),
            6));
  EXPECT_THAT(read(out), ElementsAre(44, 44, 44, 44, 42, 42));
}

}  // namespace
}  // namespace kl::test
