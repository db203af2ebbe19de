// Programs from SPIR-V: what Clang writes, and assembly for what it does not.

#include <cstring>
#include <random>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

#include "tests/cpu-backend/api/driver_test.h"
#include "tests/cpu-backend/direct/spirv.h"

namespace kl::test {
namespace {

/// A kernel `k(global int* %out)`.
std::string assemble(const std::string& decorations, const std::string& declarations, const std::string& body,
                     const std::string& capabilities = "") {
  const std::string text =
      "OpCapability Addresses OpCapability Kernel OpCapability Int64 OpCapability Int8 OpCapability "
      "Linkage " +
      capabilities + R"(
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
)" + decorations +
      R"(
%void = OpTypeVoid
%bool = OpTypeBool
%char = OpTypeInt 8 0
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%float = OpTypeFloat 32
%pointer = OpTypePointer CrossWorkgroup %int
%signature = OpTypeFunction %void %pointer
%zero = OpConstant %int 0
%one = OpConstant %int 1
%three = OpConstant %int 3
)" + declarations +
      R"(
%k = OpFunction %void None %signature
%out = OpFunctionParameter %pointer
%start = OpLabel
%in = OpLoad %int %out
)" + body +
      "\nOpStore %out %result OpReturn OpFunctionEnd";
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_4);
  tools.SetMessageConsumer([](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
    ADD_FAILURE() << message;
  });
  std::vector<std::uint32_t> words;
  tools.Assemble(text, &words);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint32_t)};
}

class Spirv : public DriverTest {
protected:
  cl_program load(const std::string& module) {
    return own(create(clCreateProgramWithIL, context, module.data(), module.size()));
  }

  cl_program built(cl_program program, const char* options = "") {
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr), CL_SUCCESS) << log_of(program);
    return program;
  }

  int compute(int in, const std::string& body, const std::string& declarations = "",
              const std::string& decorations = "") {
    return result_of(built(load(assemble(decorations, declarations, body))), in);
  }
};

constexpr const char* varied_source = R"(
typedef struct { char tag; float3 point; int values[3]; } Record;
constant int table[4] = {3, 1, 4, 1};
global int calls = 5;
__attribute__((noinline)) int bump(int* p, int n) { for (int i = 0; i < n; ++i) *p += table[i & 3]; return *p; }
__attribute__((reqd_work_group_size(32, 1, 1)))
kernel void k(global int* out, read_only image2d_t image, Record record) {
  local int shared[32];
  const int id = get_global_id(0), lid = get_local_id(0);
  int own[4] = {id, 1, 2, 3};
  shared[lid] = id * id;
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = bump(own + id % 4, id % 5) + shared[31 - lid] + record.values[id % 3] + calls;
  sum += sub_group_scan_inclusive_add(id) + work_group_reduce_max(id) + (id & 1 ? sub_group_ballot(id & 2).x : 0);
  const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  sum += read_imageui(image, nearest, (int2)(id, 0)).x + get_image_width(image);
  sum += convert_char_sat_rtp(100 * sin(record.point.y * id)) + mul_hi((uint)-id, 9u) + vload3(id % 2, table).x;
  switch (id % 3) { case 0: sum = clamp(sum, 5, 900); break; case 1: sum /= -7; break; default: sum = rotate(sum, id); }
  atomic_add(out + 64, sum);
  out[id] = sum;
})";

TEST_F(Spirv, AModuleFromClangComputesWhatItsSourceDoes) {
  struct alignas(16) Record {
    char tag = 1;
    cl_float3 point{{1, 0.37F, 3}};
    std::array<int, 3> values{7, 8, 9};
  };
  std::array<std::uint8_t, 3> pixels{200, 10, 255};
  const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 3, 1};
  cl_mem image = own(create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data()));
  const auto results = [&](cl_program program) {
    cl_mem out = make_buffer(std::vector(65, 0));
    ok(launch(kernel_of(program, out, image, Record{}), 64));
    return read(out);
  };
  const std::vector<int> expected = results(build(varied_source, "-cl-std=CL3.0"));
  for (const char* options : {"-O0", "-O2"}) {
    const std::string module = compile_to_spirv(varied_source, std::string("-cl-std=CL3.0 ") + options);
    cl_program program = built(load(module), "-kl-check");
    EXPECT_EQ(results(program), expected) << options;
    EXPECT_EQ(query_list<char>(clGetProgramInfo, program, CL_PROGRAM_IL).size(), module.size());
  }
}

TEST_F(Spirv, AModuleIsVectorisedAndSpecialisedAsSourceIs) {
  const std::string source =
      "kernel void k(global float* x, int n) { int i = get_global_id(0); if (i < n) x[i] *= 2; }";
  cl_kernel kernel =
      kernel_of(built(load(compile_to_spirv(source, "-O2"))), make_buffer(std::vector(999, 1.0F)), 999);
  ok(launch(kernel, 1024));
  const std::string remarks = query_text(clGetKernelInfo, kernel, CL_KERNEL_REMARKS_KL);
  EXPECT_THAT(remarks, AllOf(HasSubstr("vectorised"), HasSubstr("= 999"), Not(HasSubstr("gather"))));
}

TEST_F(Spirv, SpecialisationConstantsActAtEachBuild) {
  cl_program program = load(assemble("OpDecorate %n SpecId 7 OpDecorate %on SpecId 8", R"(
%n = OpSpecConstant %int 5
%on = OpSpecConstantTrue %bool
%more = OpSpecConstantOp %int IMul %n %three
%chosen = OpSpecConstantOp %int Select %on %more %one)",
                                     "%result = OpIAdd %int %in %chosen"));
  const int n = 10;
  const char off = 0;
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 9, 4, &n), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 8, 4, &n), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(make_program("//"), 7, 4, &n), CL_INVALID_PROGRAM);
  const auto result = [&](cl_program from) {
    cl_mem out = make_buffer<int>({100});
    cl_kernel kernel = create(clCreateKernel, from, "k");
    ok(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&out)));
    ok(launch(kernel));
    ok(clReleaseKernel(kernel));
    return read(out)[0];
  };
  EXPECT_EQ(result(built(program)), 115);
  ok(clSetProgramSpecializationConstant(program, 7, 4, &n));
  EXPECT_EQ(result(built(program)), 130);
  ok(clSetProgramSpecializationConstant(program, 8, 1, &off));
  EXPECT_EQ(result(built(program)), 101);
}

TEST_F(Spirv, InstructionsThatOpenclCLacks) {
  EXPECT_EQ(compute(-7, "%result = OpSMod %int %in %three"), 2);
  EXPECT_EQ(
      compute(-7, "%x = OpConvertSToF %float %in %m = OpFMod %float %x %y %result = OpConvertFToS %int %m",
              "%y = OpConstant %float 3"),
      2);
  EXPECT_EQ(compute(-1, "%sum = OpIAddCarry %pair %in %three %result = OpCompositeExtract %int %sum 1",
                    "%pair = OpTypeStruct %int %int"),
            1);
  EXPECT_EQ(compute(0, "%far = OpPtrAccessChain %pointer %out %three %result = OpPtrDiff %int %out %far"),
            -3);
  EXPECT_EQ(compute(300, "%c = OpSConvert %char %in %result = OpSConvert %int %c", "",
                    "OpDecorate %c SaturatedConversion"),
            127);
  EXPECT_EQ(
      compute(4,
              "%a = OpCompositeConstruct %plain %tag %in %b = OpCopyLogical %packed %a %result = "
              "OpCompositeExtract %int %b 1",
              "%plain = OpTypeStruct %char %int %packed = OpTypeStruct %char %int %tag = OpConstant %char 1",
              "OpDecorate %packed CPacked"),
      4);
  EXPECT_EQ(compute(2, R"(%wide = OpSConvert %long %in OpSwitch %wide %other 1 %end 2 %end 4294967298 %other
%other = OpLabel OpBranch %end %end = OpLabel %result = OpPhi %int %one %start %three %other)"),
            1);
}

TEST_F(Spirv, ABlockMayLieBeforeItsDominator) {
  EXPECT_EQ(compute(2, R"(OpBranch %first
%second = OpLabel %result = OpIAdd %int %twice %one OpBranch %end
%dead = OpLabel OpBranch %end
%first = OpLabel %twice = OpIAdd %int %in %in OpBranch %second
%end = OpLabel)"),
            5);
}

TEST_F(Spirv, AModuleLinksWithSource) {
  cl_program module = load(assemble("OpDecorate %next LinkageAttributes \"next\" Import",
                                    "%unary = OpTypeFunction %int %int %next = OpFunction %int None %unary "
                                    "%x = OpFunctionParameter %int OpFunctionEnd",
                                    "%result = OpFunctionCall %int %next %in"));
  const std::array parts{module, make_program("int next(int x) { return x + 1; }")};
  for (cl_program part : parts)
    ok(clCompileProgram(part, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(
      result_of(own(create(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr)), 41),
      42);
}

TEST_F(Spirv, WhatTheDeviceLacksIsNamed) {
  cl_program program = load(assemble("", "", "%result = OpCopyObject %int %in", "OpCapability Pipes"));
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(log_of(program), HasSubstr("lacks capability 17"));
  EXPECT_EQ(refusal(clCreateProgramWithIL, context, "kernel void k() { ; }   ", 24), CL_INVALID_VALUE);
}

TEST_F(Spirv, ADamagedModuleIsRefusedOrCompiles) {
  const std::string whole = compile_to_spirv(varied_source, "-cl-std=CL3.0 -O2");
  std::mt19937 random(testing::UnitTest::GetInstance()->random_seed() * testing::GTEST_FLAG(shuffle));
  int refused = 0;
  int compiled = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::string module = whole;
    // The low byte of a word is most often an id or an opcode.
    module[random() % (module.size() / 4) * 4] = static_cast<char>(random() % 200);
    cl_program program = clCreateProgramWithIL(context, module.data(), module.size(), nullptr);
    cl_kernel kernel = nullptr;
    if (program && clBuildProgram(own(program), 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS)
      kernel = clCreateKernel(program, "k", nullptr);
    size_t size = 0;
    // This query compiles the kernel without running it.
    const bool compiles =
        kernel && clGetKernelInfo(own(kernel), CL_KERNEL_IR_KL, 0, nullptr, &size) == CL_SUCCESS;
    ++(compiles ? compiled : refused);
  }
  EXPECT_GT(refused, 0);
  EXPECT_GT(compiled, 0);
}

TEST_F(Spirv, AnAlignmentOfZeroStatesNone) {
  EXPECT_EQ(compute(4, R"(%copy = OpVariable %private Function
OpStore %copy %one Aligned 0
OpCopyMemory %copy %out Aligned 0
%result = OpLoad %int %copy Aligned 0)",
                    "%private = OpTypePointer Function %int"),
            4);
}

TEST_F(Spirv, AConstantGivesAVariableItsAlignment) {
  const auto remainder = [&](const std::string& alignment) {
    return assemble(
        "OpDecorateId %cell AlignmentId %n",
        "%private = OpTypePointer Function %int %n = OpSpecConstant %int " + alignment,
        "%cell = OpVariable %private Function %at = OpConvertPtrToU %int %cell %result = OpUMod %int %at %n");
  };
  EXPECT_EQ(result_of(built(load(remainder("2048"))), 1), 0);
  EXPECT_EQ(clBuildProgram(load(remainder("12")), 0, nullptr, "", nullptr, nullptr),
            CL_BUILD_PROGRAM_FAILURE);
}

TEST_F(Spirv, ASpecialisationConstantMayBeARemainderOfFloats) {
  const auto remainder = [&](const std::string& operation) {
    return compute(0, "%result = OpConvertFToS %int %m",
                   "%x = OpSpecConstant %float -7 %y = OpConstant %float 3 %m = OpSpecConstantOp %float " +
                       operation + " %x %y");
  };
  EXPECT_EQ(remainder("FRem"), -1);
  EXPECT_EQ(remainder("FMod"), 2);
}

TEST_F(Spirv, HeadersAreIgnored) {
  cl_program program = load(assemble("", "", "%result = OpCopyObject %int %in"));
  EXPECT_EQ(clCompileProgram(program, 0, nullptr, "", 1, nullptr, nullptr, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(Spirv, AKernelMayRequireANumberOfSubGroups) {
  const std::string module =
      assemble("OpExecutionMode %k SubgroupsPerWorkgroup 3 OpDecorate %count BuiltIn NumSubgroups",
               "%input = OpTypePointer Input %int %count = OpVariable %input Input",
               "%result = OpLoad %int %count", "OpCapability SubgroupDispatch");
  cl_mem out = make_buffer<int>({0});
  cl_kernel kernel = kernel_of(built(load(module), "-kl-sub-group-size=8"), out);
  EXPECT_EQ(
      query<size_t>(clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, nullptr),
      3);
  const auto in_one_group_of = [&](size_t items) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr);
  };
  EXPECT_EQ(in_one_group_of(16), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(in_one_group_of(25), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(in_one_group_of(17), CL_SUCCESS);
  ok(launch(kernel, 2400));
  EXPECT_THAT(read(out), ElementsAre(3));
}

TEST_F(Spirv, AnArgumentMayLimitItsMemory) {
  cl_kernel kernel = kernel_of(
      built(load(assemble("OpDecorate %out MaxByteOffset 8", "", "%result = OpCopyObject %int %in"))),
      make_buffer<int>({1, 2}));
  cl_mem larger = make_buffer<int>({1, 2, 3});
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&larger)),
            CL_MAX_SIZE_RESTRICTION_EXCEEDED);
}

TEST_F(Spirv, AnInitialiserRunsOnceBeforeAnyKernel) {
  cl_program program =
      built(load(assemble("OpEntryPoint Kernel %first \"first\" OpExecutionMode %first Initializer", R"(
%total = OpVariable %pointer CrossWorkgroup %one
%plain = OpTypeFunction %void
%first = OpFunction %void None %plain %entry = OpLabel
%old = OpLoad %int %total %new = OpIAdd %int %old %three OpStore %total %new OpReturn OpFunctionEnd)",
                          "%result = OpLoad %int %total")));
  EXPECT_EQ(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_EQ(result_of(program), 4);
  EXPECT_EQ(result_of(program), 4);
}

TEST_F(Spirv, ClangsConstructorsRunAndItsAnyTestsSigns) {
  const std::string constructed = R"(
int seed = 20;
struct Twice { int n; Twice(int m) : n(2 * m) {} };
Twice made(seed);
kernel void k(global int* x) { *x += made.n; })";
  EXPECT_EQ(result_of(built(load(compile_to_spirv(constructed, "-cl-std=CLC++2021 -O0"))), 2), 42);
  cl_program signs = built(load(compile_to_spirv(
      "kernel void k(global int* x) { *x = 2 * any((int2)(*x, 1)) + all((int2)(*x, -2)); }", "-O2")));
  EXPECT_EQ(result_of(signs, -4), 3);
  EXPECT_EQ(result_of(signs, 5), 0);
}

TEST_F(Spirv, EveryFunctionOfOneFloatComputesWhatItsSourceDoes) {
  std::istringstream names(
      "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi degrees erf erfc exp "
      "exp2 "
      "exp10 expm1 fabs floor length lgamma log log2 log10 log1p logb normalize radians rint round rsqrt "
      "sign sin "
      "sinh sinpi sqrt tan tanh tanpi tgamma trunc");
  std::string source = "kernel void k(global float* out) { const float x = *out;";
  std::size_t count = 0;
  for (std::string name; names >> name; ++count)
    source.append("*out++ = ").append(name).append(name == "acosh" ? "(1 + x);" : "(x);");
  source += "}";
  const auto results = [&](cl_program program) {
    cl_mem out = make_buffer(std::vector(count, 0.3F));
    ok(launch(kernel_of(program, out)));
    return read<float>(out);
  };
  EXPECT_EQ(results(built(load(compile_to_spirv(source, "-O0")))), results(build(source)));
}

TEST_F(Spirv, RemarksNameTheModulesOwnLines) {
  const std::string module = assemble(
      "%file = OpString \"table.cl\" %header = OpString \"hash.h\" OpDecorate %id BuiltIn GlobalLinearId",
      "%input = OpTypePointer Input %long %id = OpVariable %input Input", R"(
OpLine %file 7 1 %i = OpLoad %long %id
OpLine %header 31 5 %square = OpIMul %long %i %i %at = OpPtrAccessChain %pointer %out %square
%result = OpLoad %int %at
OpNoLine)");
  cl_kernel kernel = kernel_of(built(load(module), "-kl-vector-width=8"));
  EXPECT_THAT(query_text(clGetKernelInfo, kernel, CL_KERNEL_REMARKS_KL),
              HasSubstr(R"("file":"hash.h","kind":"gather","line":31)"));
}

}  // namespace
}  // namespace kl::test
