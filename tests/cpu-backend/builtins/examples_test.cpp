// Results that the specification fixes, written as conditions in OpenCL C.

#include <gtest/gtest.h>

#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

constexpr const char* preamble = R"(
#define SAME(a, ...) all((a) == (__VA_ARGS__))
#define NEAR(a, b) (fabs((double)(a) / (b) - 1) < 4e-7)
constant short constants[] = {1, 2, 3, 4, 5, 6, 7, 8};
kernel void test(global int* holds, global float4* shared) {
  local int4 nearby[1];
  float3 f3; float f, row[8] = {0, 1, 2, 3, 4, 5, 6, 7}; double d; half h; int2 i2;
  half halves[8] __attribute__((aligned(16))) = {0, 1, 2, 3, 4, 5, 6, 7};
  const float4 mixed = (float4)(NAN, -INFINITY, 0x1p-140f, -2.0f);
)";

void expect_all(const std::vector<std::string>& conditions) {
  std::string source = preamble;
  for (const std::string& condition : conditions) source += "*holds++ = (" + condition + ");\n";
  // The optimiser folds these to constants, so the plain build is the one that runs the code.
  for (const char* options : {"", "-cl-opt-disable"}) {
    std::vector<int> holds(conditions.size());
    std::vector<float> shared(4);
    run(build(source + "}", options), {{1}}, {holds, shared});
    for (std::size_t i = 0; i < conditions.size(); ++i)
      EXPECT_EQ(holds[i], 1) << conditions[i] << ' ' << options;
  }
}

TEST(Examples, Relational) {
  expect_all({
      "isnan(mixed.x) == 1 && SAME(isnan(mixed), (int4)(-1, 0, 0, 0))",
      "isinf(hypot(as_double(0x7ff0000000000001), -(double)INFINITY))",
      "SAME(isinf(mixed), (int4)(0, -1, 0, 0)) && SAME(isfinite(mixed), (int4)(0, 0, -1, -1))",
      "SAME(isnormal(mixed), (int4)(0, 0, 0, -1)) && isnormal(0x1p-140) == 1 && !isnormal(0x1p-15h)",
      "SAME(signbit(mixed.yzw), (int3)(-1, 0, -1)) && signbit(-0.0) == 1",
      "SAME(isequal(mixed, mixed), (int4)(0, -1, -1, -1))",
      "SAME(isnotequal(mixed, mixed), (int4)(-1, 0, 0, 0))",
      "SAME(isless(mixed, -2.0f), (int4)(0, -1, 0, 0))",
      "SAME(islessequal(mixed, -2.0f), (int4)(0, -1, 0, -1))",
      "SAME(isgreater(mixed, -2.0f), (int4)(0, 0, -1, 0))",
      "SAME(isgreaterequal(mixed, -2.0f), (int4)(0, 0, -1, -1))",
      "SAME(islessgreater(mixed, -2.0f), (int4)(0, -1, -1, 0))",
      "SAME(isordered(mixed, mixed.wzyx), (int4)(0, -1, -1, 0)) && isunordered(1.0f, NAN) == 1",
      "SAME(isless((double2)(1, 3), 2.0), (long2)(-1, 0))",
      "SAME(isless((half2)(1, 3), 2.0h), (short2)(-1, 0))",
      "any((char3)(1, 0, -1)) == 1 && !any((long2)(1, 2)) && any(-5) == 1 && !any(5)",
      "all((short3)(-1, -2, -3)) == 1 && !all((int4)(-1, -1, 1, -1))",
      "select(1.0f, 2.0f, 1) == 2",
      "SAME(select((float2)1, (float2)2, (uint2)(1, 0x80000000)), (float2)(1, 2))",
      "bitselect(1.0f, -4.0f, -0.0f) == -1",
  });
}

TEST(Examples, Shuffles) {
  expect_all({
      "SAME(shuffle((int2)(7, 8), (uint4)(1, 0, 3, 6)), (int4)(8, 7, 8, 7))",
      "SAME(shuffle((uchar8)(0, 1, 2, 3, 4, 5, 6, 7), (uchar2)(255, 9)), (uchar2)(7, 1))",
      "SAME(shuffle2((double2)(1, 2), (double2)(3, 4), (ulong4)(3, 0, 6, 5)), (double4)(4, 1, 3, 2))",
  });
}

TEST(Examples, Geometry) {
  expect_all({
      "dot((float4)(1, 2, 3, 4), (float4)(5, 6, 7, 8)) == 70 && dot(2.0, 3.0) == 6",
      "dot((half2)2, (half2)3) == 12",
      "SAME(cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9)), (float4)(-3, 6, -3, 0))",
      "SAME(cross((double3)(1, 0, 0), (double3)(0, 1, 0)), (double3)(0, 0, 1))",
      "length((float3)(2, 3, 6)) == 7 && length(-3.0f) == 3 && length((float2)0) == 0",
      "NEAR(length((float2)(3e37f, 4e37f)), 5e37) && NEAR(length((float2)(3e-30f, 4e-30f)), 5e-30)",
      "NEAR(length((double2)(3e300, 4e300)), 5e300) && length((double2)(0, 0x1p-1074)) == 0x1p-1074",
      "length((half2)(3000, 4000)) == 5000 && isinf(length((float2)(INFINITY, 1)))",
      "distance((float2)(1, 1), (float2)(4, 5)) == 5",
      "NEAR(fast_distance((float2)(1, 1), (float2)(4, 5)), 5)",
      "NEAR(normalize((float2)(3, 4)).y, 0.8) && NEAR(normalize((float3)(3e37f, 0, 4e37f)).x, 0.6)",
      "NEAR(normalize((float2)(0x3p-149f, 0x4p-149f)).x, 0.6) && NEAR(normalize(-1e-300), -1)",
      "SAME(normalize((float4)0), (float4)0) && SAME(fast_normalize((float3)0), (float3)0)",
      "NEAR(normalize((float3)(-INFINITY, 5, INFINITY)).x, -M_SQRT1_2)",
      "normalize((float2)(INFINITY, 5)).y == 0",
      "all(isnan(normalize(mixed))) && NEAR(fast_normalize((float2)(3, 4)).x, 0.6)",
      "NEAR(fast_length((float4)1), 2)",
  });
}

TEST(Examples, CommonAndExactFunctions) {
  expect_all({
      "SAME(clamp((float3)(-1, 0.5f, NAN), 0.0f, 1.0f), (float3)(0, 0.5f, 0)) && clamp(5.0, 1.0, 2.0) == 2",
      "SAME(mix((float2)(0, 4), (float2)(8, 0), 0.25f), (float2)(2, 3)) && mad(2.0f, 3.0f, 4.0f) == 10",
      "SAME(smoothstep(0.0f, 4.0f, (float3)(-1, 1, 5)), (float3)(0, 0.15625f, 1))",
      "SAME(step(2.0, (double2)(1, 2)), (double2)(0, 1)) && SAME(max((float2)(1, 3), 2.0f), (float2)(2, 3))",
      "min(1.0f, 2.0f) == 1 && isnan(nan(3u)) && isnan(nan(0ul)) && isnan(nan((ushort)0))",
      "fract(-0.25f, &f) == 0.75f && fract(-1e-20f, &f) == 0x1.fffffep-1f",
      "fract(-1e-20, &d) == 0x1.fffffffffffffp-1",
      "fract(-0x1p-20h, &h) == 0x1.ffcp-1h && isnan(fract(NAN, &f)) && fract(INFINITY, &f) == 0",
      "as_uint(fract(-0.0f, &f)) == 0x80000000 && as_uint(fract(-INFINITY, &f)) == 0x80000000",
      "nextafter(1.0f, 2.0f) == 0x1.000002p0f && nextafter(-1.0, 0.0) == -0x1.fffffffffffffp-1",
      "nextafter(0.0f, -1.0f) == -0x1p-149f && as_uint(nextafter(-0x1p-149f, 1.0f)) == 0x80000000",
      "nextafter(INFINITY, 0.0f) == FLT_MAX && isnan(nextafter(1.0f, NAN)) && nextafter(3.0f, 3.0f) == 3",
      "nextafter(1.0h, 0.0h) == 0x1.ffcp-1h && nextafter(0.0h, -1.0h) == -0x1p-24h",
      "isinf(nextafter(65504.0h, (half)INFINITY))",
  });
}

// The bounds allow otherwise, but programs convert these to integers.
TEST(Examples, WholeResultsAreExact) {
  std::vector<std::string> conditions = {
      "exp2(10.0f) == 1024 && log2(0.125f) == -3 && cbrt(27.0f) == 3 && cbrt(-1000.0) == -10",
      "4 * atan(1.0f) == M_PI_F && acos(-1.0) == M_PI && 2 * asin(1.0f) == M_PI_F",
      "sin(M_PI_2_F) == 1 && cos(M_PI_F) == -1 && hypot(3.0f, 4.0f) == 5"};
  for (int n = 1; n <= 9; ++n) {
    for (const std::string suffix : {"f", ""}) {
      const std::string power = "1e" + std::to_string(n) + suffix,
                        exponent = "row[1] * " + std::to_string(n) + "." + suffix;
      conditions.push_back("log10(" + power + ") == " + std::to_string(n));
      conditions.push_back(("pow(10." + suffix).append(", " + exponent).append(") == " + power));
    }
  }
  expect_all(conditions);
}

TEST(Examples, VectorFormsActOnEachLane) {
  expect_all({
      "SAME(ldexp((float3)(1, 2, 3), 2), (float3)(4, 8, 12))",
      "SAME(ldexp((double2)1, (int2)(1, -1)), (double2)(2, 0.5))",
      "SAME(pow((float2)(4, 3), (float2)(0.5f, 2)), (float2)(2, 9))",
      "SAME(pown((half2)(2, 3), (int2)(3, 2)), (half2)(8, 9))",
      "SAME(modf((float3)(1.5f, 2.25f, -3), &f3), (float3)(0.5f, 0.25f, 0)) && SAME(f3, (float3)(1, 2, -3))",
      "SAME(fract((float4)(1.5f, 2, 3, 4), shared), (float4)(0.5f, 0, 0, 0))",
      "SAME(*shared, (float4)(1, 2, 3, 4))",
      "SAME(frexp((double4)(1, 2, 4, 8), nearby), (double4)0.5) && SAME(*nearby, (int4)(1, 2, 3, 4))",
      "SAME(remquo((half2)(7, -9), (half2)4, &i2), (half2)(-1, -1)) && SAME(i2, (int2)(2, -2))",
      "SAME(max((uchar2)(200, 1), (uchar)7), (uchar2)(200, 7)) && SAME(abs((char16)-128), (uchar16)128)",
      "SAME(upsample((short2)(-1, 1), (ushort2)(65535, 2)), (int2)(-1, 65538))",
      "SAME(convert_uchar3_sat_rtp((float3)(-4, 1.1f, 300)), (uchar3)(0, 2, 255))",
      "SAME(convert_float2_rtz((uint2)(UINT_MAX, 3)), (float2)(0x1.fffffep31f, 3))",
  });
}

TEST(Examples, VectorLoadsAndStores) {
  expect_all({
      "SAME(vload3(1, row + 1), (float3)(4, 5, 6)) && SAME(vload2(2, constants + 1), (short2)(6, 7))",
      "SAME(vload_half3(1, halves), (float3)(3, 4, 5)) && SAME(vloada_half3(1, halves), (float3)(4, 5, 6))",
      "vstore3((float3)(9, 8, 7), 1, row), SAME(vload8(0, row), (float8)(0, 1, 2, 9, 8, 7, 6, 7))",
      ("vstorea_half3_rtp((double3)(1e-30, 2049, 1), 1, halves), SAME(vload_half4(1, halves), "
       "(float4)(0x1p-24f, 2050, 1, 7))"),
      "vstore_half2((float2)(9, 8), 1, halves), SAME(vload4(0, halves), (half4)(0, 1, 9, 8))",
  });
}

TEST(Examples, AProgramMayOverloadBuiltIns) {
  std::vector<float> out(2);
  run(build(R"(
    __attribute__((overloadable)) float dot(float2 a, float2 b) { return -1; }
    kernel void test(global float* out) { out[0] = dot((float2)1, (float2)1); out[1] = length((float2)(3, 4)); })"),
      {{1}}, {out});
  EXPECT_EQ(out, (std::vector<float>{-1, 5}));
}

}  // namespace
}  // namespace kl::test
