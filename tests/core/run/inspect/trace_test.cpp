#include "core/presentation/trace_text.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

using testing::Contains;

class Tracing : public Sandbox {
protected:
  Trace trace(const std::string& source, const TraceRequest& request,
              const std::string& launch = "kernel = \"k\"\nglobal = [8]\nlocal = [4]") const {
    return Lab().trace(experiment(source, R"(
buffers.x = { type = "float", count = 8, counting = [0.5, 1] }
buffers.y = { type = "float", count = 8 }
[[variants]]
)" + launch),
                       nullptr, request);
  }

  static std::vector<std::string> lines_of(const Trace& trace) {
    std::vector<std::string> lines;
    lines.reserve(trace.steps.size());
    for (const TraceStep& step : trace.steps)
      lines.push_back(std::to_string(step.location.line) + ": " + describe_step(step));
    return lines;
  }
};

TEST_F(Tracing, EachVisitToALineHasItsValues) {
  const Trace path = trace(R"(kernel void k(global const float* x, global float* y) {
  int i = get_global_id(0);
  float sum = 0;
  for (int j = 0; j < 2; ++j) sum += x[i - j];
  if (sum < 0)
    sum = -1;
  y[i] = sum;
})",
                           {.item = {5}});
  EXPECT_THAT(lines_of(path),
              ElementsAre("1: ", "2: i ← 5", "3: sum ← 0", "4: j ← 0",
                          "4: j ← 1, sum ← 5.5, i = 5, x[5] = 5.5", "4: j ← 2, sum ← 10, i = 5, x[4] = 4.5",
                          "4: j = 2", "5: sum = 10", "7: y[5] ← 10, sum = 10, i = 5"));
  EXPECT_FALSE(path.cut);
}

TEST_F(Tracing, PartsOfValuesHaveTheirOwnNames) {
  const std::vector<std::string> lines = lines_of(trace(R"(typedef struct { char tag; float3 at; } Point;
void halve(float* value) {
  *value /= 2;
}
kernel void k(global const float* x, global float* y) {
  Point p;
  p.at = (float3)(1, 2, 3);
  p.at.y = 8;
  global const float* from = x + 9;
  float unset, kept = 3;
  halve(&kept);
  y[0] = *from + unset;
})",
                                                        {.item = {0}}));
  EXPECT_THAT(lines, Contains("7: p.at ← [1, 2, 3]"));
  EXPECT_THAT(lines, Contains("8: p.at.y ← 8"));
  EXPECT_THAT(lines, Contains("9: from ← &x[9]"));
  EXPECT_THAT(lines, Contains("3: k::kept ← 1.5, value = &kept"));
  EXPECT_THAT(lines, Contains(HasSubstr("x[9] = out of bounds, unset = unwritten")));
}

TEST_F(Tracing, ABarrierShowsWhatTheGroupWrote) {
  const Trace path = trace(R"(kernel void k(global const float* x, global float* y) {
  local float tile[5];
  tile[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = tile[3 - get_local_id(0)];
})",
                           {.item = {4}});
  EXPECT_THAT(lines_of(path),
              testing::IsSupersetOf({"4: waits for its group", "5: y[4] ← 7.5, tile[3] = 7.5"}));
  const std::vector<TraceValue> local = local_memory_at(path, path.steps.size() - 1);
  EXPECT_EQ(local.at(1).text, "5.5");
  EXPECT_EQ(local.at(4).text, "unwritten");
}

TEST_F(Tracing, AnElementLeadsToItsLastWriterAcrossSwaps) {
  const Trace path = trace(
      "kernel void k(global const float* x, global float* y) {\n  y[7 - get_global_id(0)] = 2 * "
      "x[get_global_id(0)];\n}",
      {.writer_of = OutputElement{"x", 1}},
      "name = \"thrice\"\nrepeat = 3\nsteps = [{ kernel = \"k\", global = [8] }, { swap = [\"x\", \"y\"] }]");
  EXPECT_THAT(path.item, ElementsAre(6));
  EXPECT_EQ(path.launch, 2U);
  EXPECT_EQ(describe_step(path.steps.at(path.focus)), "y[1] ← 52, x[6] = 26");
}

TEST_F(Tracing, PixelsAreShown) {
  const Trace path = trace(R"(kernel void k(read_only image2d_t in, write_only image2d_t out) {
  uint4 colour = read_imageui(in, (int2)(1, 2));
  write_imagef(out, (int2)(3, 0), convert_float4(colour) / 2);
})",
                           {.item = {0}}, R"(kernel = "k"
global = [1]
[images]
in = { channel = "unsigned_int8", shape = [4, 4], value = 201 }
out = { shape = [4, 4] })");
  EXPECT_THAT(lines_of(path), Contains(HasSubstr("in[1, 2] = [201, 201, 201, 201]")));
  EXPECT_THAT(lines_of(path), Contains(HasSubstr("out[3, 0] ← [100.5, 100.5, 100.5, 100.5]")));
}

TEST_F(Tracing, WhatDoesNotExistIsRefusedByName) {
  const std::string source = "kernel void k(global float* y) { y[0] = 1; }";
  EXPECT_THAT(error_of([&] { trace(source, {.item = {8}}); }),
              HasSubstr("no such work-item; the global size is 8"));
  EXPECT_THAT(error_of([&] { trace(source, {.item = {0}, .launch = 1}); }), HasSubstr("no such launch"));
  EXPECT_THAT(error_of([&] { trace(source, {.writer_of = OutputElement{"y", 3}}); }),
              HasSubstr("no work-item of k writes y[3]"));
}

TEST_F(Tracing, AnEndlessPathIsCut) {
  EXPECT_TRUE(trace("kernel void k(global float* x) { while (x[0] > 0) x[1] = 1; }", {.item = {0}}).cut);
}

}  // namespace
}  // namespace kl::test
