#include <cmath>
#include <fstream>

#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

class Build : public DriverTest {
protected:
  /// The log of a build that must fail with `code`.
  std::string failure(const std::string& source, const char* options = "",
                      cl_int code = CL_BUILD_PROGRAM_FAILURE) {
    cl_program program = make_program(source);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr), code);
    EXPECT_EQ(query<cl_build_status>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS),
              CL_BUILD_ERROR);
    EXPECT_EQ(refusal(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
    return log_of(program);
  }

  template <class T = int>
  T evaluate(const std::string& expression, const std::string& options, T input = 0) {
    const std::string type = std::is_same_v<T, float> ? "float" : "int";
    return result_of<T>(build("kernel void k(global " + type + "* p) { *p = " + expression + "; }", options),
                        input);
  }

  cl_program compile(const std::string& source) {
    cl_program program = make_program(source);
    ok(clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  }

  cl_program link(const std::vector<cl_program>& inputs, const char* options = "",
                  cl_int expected = CL_SUCCESS) {
    cl_int code = CL_SUCCESS;
    cl_program program =
        clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &code);
    EXPECT_EQ(code, expected);
    return program ? own(program) : nullptr;
  }

  static std::vector<unsigned char> binary_of(cl_program program) {
    std::vector<unsigned char> bytes(query<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    unsigned char* destination = bytes.data();
    ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr));
    return bytes;
  }

  cl_program through_binary(cl_program program) {
    const auto bytes = binary_of(program);
    const size_t size = bytes.size();
    const unsigned char* data = bytes.data();
    return own(create(clCreateProgramWithBinary, context, 1, &device, &size, &data, nullptr));
  }

  bool cached(cl_program program) {
    return query<cl_bool>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_CACHED_KL);
  }
};

TEST_F(Build, OutlinesASourceThatDoesNotCompile) {
  cl_program program = make_program(R"(#if 0
      #include <skipped.h>  // #include "comment.h"
      #endif
      #define NAME "computed.h"
      #if __has_include("probed.h") || __has_include(NAME)
      #endif
      int row(int width) { return get_global_id(ROW) * width; }
      kernel void k() { local int tile[4][5]; while (row(1)) {} }
      kernel void broken() { oops; })");
  EXPECT_EQ(query_text(clGetProgramInfo, program, CL_PROGRAM_INCLUDES_KL),
            R"({"format":1,"includes":["skipped.h","probed.h"]})");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-DROW=1", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OUTLINE_KL),
              testing::AllOf(HasSubstr(R"({"builtins":["get_global_id"],)"), HasSubstr(R"("dimensions":2,)"),
                             HasSubstr(R"("local_variables":[[4,5]],"loops":true,"name":"k")"),
                             HasSubstr(R"("lacking":true,"line":9,"misspelt":false,"name":"oops")"),
                             HasSubstr(R"("name":"broken")"), HasSubstr(R"("name":"computed.h")")));
}

TEST_F(Build, LogsWhereAndWhyItFailed) {
  EXPECT_THAT(failure("kernel void k() {\n  oops;\n}"),
              HasSubstr("<source>:2:3: error: use of undeclared identifier"));
  EXPECT_THAT(failure("#line 7 \"mine.cl\"\nkernel void k() { oops; }"), HasSubstr("mine.cl:7:19: error"));
  EXPECT_THAT(failure("int f(int);\nkernel void k() { f(1); }"),
              HasSubstr("<source>:2:19: error: function 'f' is declared but never defined"));
  EXPECT_THAT(failure("extern constant int c; kernel void k(global int* p) { *p = c; }"),
              HasSubstr("variable 'c'"));
  EXPECT_THAT(failure("int g(int); int f(int x) { return g(x); } int g(int x) { return f(x); } kernel void "
                      "k() { f(1); }"),
              HasSubstr("'f' is recursive"));
  EXPECT_THAT(failure("kernel void k() { __asm__(\"exit;\"); }"), HasSubstr("inline assembly"));
}

TEST_F(Build, NamesABadOption) {
  for (const char* option :
       {"-cl-no-such-thing", "-Xclang", "-create-library", "-D", "-cl-std=CL9", "-kl-threads=0",
        "-kl-vector-width=3", "-kl-strands=1", "-kl-tactic=fast", "-kl-isa=arm"}) {
    EXPECT_THAT(failure("kernel void k() {}", option, CL_INVALID_BUILD_OPTIONS), HasSubstr(option));
  }
}

TEST_F(Build, StandardOptionsAct) {
  EXPECT_EQ(evaluate("A + B + C", "-DA=1 -D B -D\"C=(2 + 3)\""), 7);
  EXPECT_EQ(evaluate("__OPENCL_C_VERSION__ + __OPENCL_VERSION__", ""), 430);
  EXPECT_EQ(evaluate("__OPENCL_C_VERSION__", "-cl-std=CL3.0"), 300);
  for (const auto& feature :
       query_list<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES))
    EXPECT_EQ(evaluate(feature.name, "-cl-std=CL3.0"), 1) << feature.name;
  EXPECT_EQ(evaluate("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math"), 1);
  EXPECT_EQ(evaluate("sizeof(1.0)", ""), 8);
  EXPECT_EQ(evaluate("sizeof(1.0)", "-cl-single-precision-constant"), 4);
  EXPECT_EQ(evaluate("*p * 0.25f", "", 0x1p-126F), 0x1p-128F);
  EXPECT_EQ(evaluate("*p * 0.25f", "-cl-denorms-are-zero", 0x1p-126F), 0);
  EXPECT_FALSE(std::signbit(evaluate("*p + 0.0f", "", -0.0F)));
  EXPECT_TRUE(std::signbit(evaluate("*p + 0.0f", "-cl-no-signed-zeros", -0.0F)));
  EXPECT_TRUE(std::isnan(evaluate("*p * 0.0f", "-cl-no-signed-zeros", INFINITY)));
  EXPECT_EQ(evaluate("*p * 0.0f", "-cl-no-signed-zeros -cl-finite-math-only", INFINITY), 0);
}

TEST_F(Build, WarningOptionsAct) {
  const std::string source = "kernel void k(global int* p) { global float* q = p; *q = 1; }";
  EXPECT_THAT(log_of(build(source)), HasSubstr("warning: incompatible pointer types"));
  EXPECT_EQ(log_of(build(source, "-w")), "");
  EXPECT_THAT(failure(source, "-Werror"), HasSubstr("error: incompatible pointer types"));
}

TEST_F(Build, AcceptsWhatOlderDriversDid) {
  const std::string source =
      "\xEF\xBB\xBF"
      R"(
    inline uint low(ulong x) { enum { A = 4294883355U }; enum { M = 18446383549859758079UL }; return x * A % M; }
    kernel void k(global uint* p) { enum { B = 4294883355U }; *p = low(*p) - B + 5; })";
  for (const char* options : {"", "-cl-opt-disable", "-cl-std=CL1.1", "-cl-std=CL3.0"})
    EXPECT_EQ(result_of(build(source, options), 1), 5);
}

TEST_F(Build, JoinsStringsAndSurvivesDeepExpressions) {
  std::string sum = "*p";
  for (int i = 0; i < 20'000; ++i) sum += "+1";
  std::array<const char*, 3> strings{"kernel void k(global int* p) { *p = ", sum.c_str(), "; } ignored"};
  const Sizes lengths{0, sum.size() + 1, 3};
  cl_program program = own(create(clCreateProgramWithSource, context, 3, strings.data(), lengths.data()));
  ok(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(query_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "k");
  kernel_of(program);
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);
}

TEST_F(Build, BinaryKeepsItsOptionsAndDetectsDamage) {
  cl_program original = build("kernel void k(global float* p) { *p = *p * 0.25f * 8; }",
                              "-cl-denorms-are-zero -cl-opt-disable");
  cl_program copy = through_binary(original);
  ok(clBuildProgram(copy, 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(result_of(copy, 1.0F), 2);
  EXPECT_EQ(result_of(copy, 0x1p-126F), 0);
  EXPECT_EQ(binary_of(copy), binary_of(original));

  auto bytes = binary_of(original);
  bytes[bytes.size() / 2] ^= 1;
  const unsigned char* data = bytes.data();
  for (const size_t size : {bytes.size(), bytes.size() / 2, size_t{1}}) {
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(refusal(clCreateProgramWithBinary, context, 1, &device, &size, &data, &status),
              CL_INVALID_BINARY);
    EXPECT_EQ(status, CL_INVALID_BINARY);
  }
}

TEST_F(Build, CompilesWithHeadersAndLinksLibraries) {
  cl_program main =
      make_program("#include \"lib/twice.h\"\nkernel void k(global int* p) { *p = twice(base); inner(p); }");
  cl_program header =
      make_program("int twice(int); extern constant int base; kernel void inner(global int*);");
  const char* name = "lib/twice.h";
  ok(clCompileProgram(main, 0, nullptr, "", 1, &header, &name, nullptr, nullptr));
  cl_program twice = compile("int twice(int x) { return 2 * x; } constant int base = 20;");
  cl_program library =
      link({twice, compile("kernel void inner(global int* p) { *p += 2; }")}, "-create-library");
  EXPECT_EQ(query<cl_uint>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(result_of(link({through_binary(main), through_binary(library)})), 42);

  EXPECT_THAT(log_of(link({main}, "", CL_LINK_PROGRAM_FAILURE)), HasSubstr("never defined"));
  EXPECT_THAT(log_of(link({main, library, twice}, "", CL_LINK_PROGRAM_FAILURE)),
              HasSubstr("multiply defined"));
  EXPECT_EQ(link({main, library}, "-DX", CL_INVALID_LINKER_OPTIONS), nullptr);
  EXPECT_EQ(link({main, header}, "", CL_INVALID_OPERATION), nullptr);
}

TEST_F(Build, CacheFollowsIncludesAndOptions) {
  const auto first = folder() / "first folder";
  const auto second = folder() / "second";
  std::filesystem::create_directory(second);
  const std::string options = "-I \"" + first.string() + "\" -I" + second.string();
  const auto expect_build = [&](int value, bool from_cache, const std::string& more = "") {
    cl_program program = build(
        "#include <value.h>\n#warning kept\nkernel void k(global int* p) { *p = VALUE; }", options + more);
    EXPECT_EQ(cached(program), from_cache);
    EXPECT_THAT(log_of(program), HasSubstr("kept"));
    EXPECT_EQ(result_of(program), value);
  };
  std::ofstream(second / "value.h") << "#define VALUE 1\n";
  expect_build(1, false);
  expect_build(1, true);
  expect_build(1, false, " -kl-no-cache");
  expect_build(1, false, " -DOTHER");
  std::ofstream(second / "value.h") << "#define VALUE 2\n";
  expect_build(2, false);
  std::filesystem::create_directory(first);
  std::ofstream(first / "value.h") << "#define VALUE 3\n";
  expect_build(3, false);

  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder() / "cache")) {
    if (entry.is_regular_file()) std::filesystem::resize_file(entry, entry.file_size() / 2);
  }
  expect_build(3, false);
  expect_build(3, true);
}

TEST_F(Build, CacheSkipsSourcesThatReadTheClock) {
  const std::string source = "constant char built[] = __TIME__; kernel void k() {}";
  build(source);
  EXPECT_FALSE(cached(build(source)));
}

}  // namespace
}  // namespace kl::test
