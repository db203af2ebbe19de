#include <cfenv>

#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

using Kernels = DriverTest;
using testing::Not;

constexpr const char* signature = R"(
  typedef struct { char tag; float3 position; uint ids[2]; } Body;
  kernel __attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((vec_type_hint(uint4)))
  void k(global float* restrict out, Body body, constant ushort* table, local int* shared, float3 scale) {
    local int own[10];
    own[get_local_id(0)] = shared[0] = 1;
    out[0] = body.tag + body.position.z * scale.z + body.ids[1] + (table == 0);
  })";

struct Body {
  cl_char tag;
  cl_float3 position;
  std::array<cl_uint, 2> ids;
};

TEST_F(Kernels, DescribeThemselves) {
  cl_kernel kernel = kernel_of(build(signature, "-cl-kernel-arg-info"));
  EXPECT_EQ(query_text(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
  EXPECT_EQ(query_text(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_NAME), "table");
  EXPECT_EQ(query_text(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_TYPE_NAME), "ushort*");
  EXPECT_EQ(query<cl_uint>(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_CONSTANT);
  EXPECT_EQ(query<cl_bitfield>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_RESTRICT);
  ok(clSetKernelArg(kernel, 3, 100, nullptr));
  EXPECT_EQ(query<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE), 140);
  EXPECT_EQ(
      query_text(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_LAYOUT_KL),
      R"({"format":1,"type":{"align":16,"fields":[)"
      R"({"name":"tag","offset":0,"type":{"align":1,"kind":"scalar","name":"char","scalar":"char","size":1}},)"
      R"({"name":"position","offset":16,"type":{"align":16,"count":3,"kind":"vector","name":"float3","scalar":"float","size":16}},)"
      R"({"name":"ids","offset":32,"type":{"align":4,"count":2,"element":{"align":4,"kind":"scalar","name":"uint","scalar":"uint","size":4},"kind":"array","name":"uint[2]","size":8}}],)"
      R"("kind":"struct","name":"Body","size":48}})");
  EXPECT_EQ(clGetKernelArgInfo(kernel_of(build(signature)), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST_F(Kernels, ValidateArgumentsAndRanges) {
  cl_mem out = make_buffer<float>({0});
  cl_kernel kernel = kernel_of(build(signature), out, Body{1, {{0, 0, 10}}, {0, 300}}, cl_mem{});
  const cl_float3 scale{{0, 0, 2}};
  EXPECT_EQ(clSetKernelArg(kernel, 5, 4, &scale), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 4, 12, &scale), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 4, 16, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 3, 16, &scale), CL_INVALID_ARG_VALUE);
  ok(clSetKernelArg(kernel, 4, sizeof scale, &scale));

  const auto run = [&](cl_uint dimensions, Sizes global, const size_t* local = nullptr, Sizes offset = {}) {
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset.data(), global.data(), local, 0, nullptr,
                                  nullptr);
  };
  EXPECT_EQ(run(2, {4, 2}), CL_INVALID_KERNEL_ARGS);
  ok(clSetKernelArg(kernel, 3, SIZE_MAX, nullptr));
  EXPECT_EQ(run(2, {4, 2}), CL_OUT_OF_RESOURCES);
  ok(clSetKernelArg(kernel, 3, 4, nullptr));
  EXPECT_EQ(run(4, {4, 2}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(run(2, {6, 2}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(run(2, {4, 2}, Sizes{2, 2}.data()), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(run(2, {8192, 2}, Sizes{8192, 2}.data()), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(run(2, {4, 2}, nullptr, {SIZE_MAX}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(run(2, {size_t{1} << 40, size_t{1} << 40}), CL_INVALID_GLOBAL_WORK_SIZE);
  ok(run(2, {0, 2}));
  EXPECT_EQ(read<float>(out)[0], 0);
  ok(run(2, {4, 2}));
  EXPECT_EQ(read<float>(out)[0], 322);
}

TEST_F(Kernels, LaunchesAndClonesKeepTheirOwnArguments) {
  cl_mem digits = make_buffer<int>({0});
  cl_kernel kernel =
      kernel_of(build("kernel void k(global int* p, int digit) { *p = *p * 10 + digit; }"), digits, 1);
  cl_kernel clone = own(create(clCloneKernel, kernel));
  for (const int digit : {2, 3, 4}) {
    ok(clSetKernelArg(kernel, 1, sizeof digit, &digit));
    ok(clEnqueueTask(queue, kernel, 0, nullptr, nullptr));
  }
  ok(launch(clone));
  EXPECT_EQ(read(digits)[0], 2341);
}

TEST_F(Kernels, ReleasedArgumentIsAnError) {
  cl_mem buffer = create(clCreateBuffer, context, 0, 4, nullptr);
  cl_kernel kernel = kernel_of(build("kernel void k(global int* p) { *p = 1; }"), buffer);
  ok(clReleaseMemObject(buffer));
  EXPECT_EQ(launch(kernel), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Kernels, LaunchOutlivesItsKernelProgramAndQueue) {
  const char* source = "kernel void k(global int* p) { *p = 8; }";
  cl_mem buffer = make_buffer<int>({0});
  cl_program program = create(clCreateProgramWithSource, context, 1, &source, nullptr);
  ok(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  cl_kernel kernel = create(clCreateKernel, program, "k");
  ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  cl_command_queue brief = create(clCreateCommandQueue, context, device, 0);
  cl_event gate = make_user_event();
  cl_event event = nullptr;
  ok(clEnqueueTask(brief, kernel, 1, &gate, &event));
  ok(clReleaseKernel(kernel));
  ok(clReleaseProgram(program));
  ok(clReleaseCommandQueue(brief));
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clWaitForEvents(1, &event));
  own(event);
  EXPECT_EQ(read(buffer)[0], 8);
}

TEST_F(Kernels, IgnoreAndKeepTheCallersFloatingPointMode) {
  cl_program program = build("kernel void k(global float* p) { *p += 0x1p-30f; }");
  std::fesetround(FE_UPWARD);
  const float sum = result_of(program, 1.0F);
  const volatile float tiny = 0x1p-30F;
  const volatile float host_sum = 1.0F + tiny;
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, 1.0F);
  EXPECT_GT(host_sum, 1.0F);
}

TEST_F(Kernels, ExplainTheirLatestLaunch) {
  constexpr size_t items = 4096;
  const auto explain = [&](const char* options, cl_kernel_info name) {
    cl_program program = build("kernel void k(global float* p) {\n  p[get_global_id(0)] *= 3;\n}", options);
    cl_kernel kernel = kernel_of(program, make_buffer(std::vector<float>(items)));
    ok(launch(kernel, items));
    return query_text(clGetKernelInfo, kernel, name);
  };
  EXPECT_THAT(explain("-kl-vector-width=8", CL_KERNEL_IR_KL), HasSubstr("fmul <8 x float>"));
  EXPECT_THAT(explain("-kl-vector-width=1", CL_KERNEL_IR_KL), Not(HasSubstr("x float>")));
  EXPECT_THAT(explain("-kl-isa=sse2", CL_KERNEL_ASSEMBLY_KL),
              testing::AllOf(HasSubstr("\tmulps"), HasSubstr(".loc"), Not(HasSubstr("ymm"))));
  EXPECT_THAT(explain("", CL_KERNEL_REMARKS_KL),
              testing::AllOf(HasSubstr(R"({"format":1,)"), HasSubstr(R"("kind":"vectorised")")));
}

TEST_F(Kernels, SeesNoLocalMemoryOfAnotherContext) {
  const auto swap_local = [&](int value) {
    cl_mem buffer = make_buffer<int>({value});
    cl_kernel kernel = kernel_of(build(R"(kernel void k(global int* p, volatile local int* kept) {
      const int old = kept[100];
      barrier(CLK_LOCAL_MEM_FENCE);
      kept[100] = *p;
      *p = old;
    })"),
                                 buffer);
    ok(clSetKernelArg(kernel, 1, 4096, nullptr));
    ok(launch(kernel));
    return read(buffer)[0];
  };
  EXPECT_EQ(swap_local(42), 0);
  context = own(create(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  queue = make_queue();
  EXPECT_EQ(swap_local(7), 0);
}

TEST_F(Kernels, ALocalArgumentMayBeEmpty) {
  cl_mem out = make_buffer<int>({0});
  cl_kernel kernel = kernel_of(build(R"(kernel void k(global int* x, local int* none, local int* some) {
    if (*x) none[0] = 1;
    some[get_local_id(0)] = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    *x = some[0]; })"),
                               out);
  ok(clSetKernelArg(kernel, 1, 0, nullptr));
  ok(clSetKernelArg(kernel, 2, sizeof(int), nullptr));
  ok(launch(kernel));
  EXPECT_THAT(read(out), ElementsAre(7));
}

TEST_F(Kernels, ArgumentsAreObjectsOfItsOwnContext) {
  cl_kernel kernel = kernel_of(build("kernel void k(global int* x, sampler_t s, read_only image2d_t i) {}"));
  cl_context other = own(create(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  cl_mem buffer = own(create(clCreateBuffer, other, 0, 4, nullptr));
  cl_sampler sampler = own(create(clCreateSamplerWithProperties, other, nullptr));
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)), CL_INVALID_CONTEXT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof(cl_sampler), static_cast<const void*>(&sampler)),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_mem), nullptr), CL_INVALID_MEM_OBJECT);
}

}  // namespace
}  // namespace kl::test
