// The files are laid out as the Intercept Layer's dumpCaptureReplay functions write them.

#include <fmt/format.h>

#include <numeric>

#include "core/exchange/import.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

std::vector<float> counting(std::size_t count, float start = 0) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), start);
  return values;
}

class ImportCapture : public Sandbox {
protected:
  void launch(const std::string& source, const std::string& options = "",
              const std::string& sizes = "4 \n0 \n0 \n") const {
    write("e/kernel.cl", source + '\0');
    write("e/kernelName.txt", "k");
    write("e/enqueueNumber.txt", "12\n");
    write("e/buildOptions.txt", options + "\n");
    write("e/worksizes.txt", sizes);
  }

  void value(int index, const std::string& bytes) const {
    write(fmt::format("e/Argument{}.bin", index), bytes);
  }

  void dump(int index, const std::string& kind, const std::vector<float>& before,
            const std::vector<float>& after) const {
    write(fmt::format("e/Pre/Enqueue_0012_Kernel_k_Arg_{}_{}", index, kind), bytes_of(before));
    write(fmt::format("e/Post/Enqueue_0012_Kernel_k_Arg_{}_{}", index, kind), bytes_of(after));
  }

  void buffer(int index, std::uint64_t handle, const std::vector<float>& before,
              const std::vector<float>& after, int offset = 0) const {
    value(index, bytes_of<std::uint64_t>({handle}));
    write(fmt::format("e/SVM_Arg_Offset_{}.txt", index), fmt::format("{}\n", offset));
    dump(index, fmt::format("Buffer_{:04}.bin", handle), before, after);
  }

  Experiment import() const {
    Lab lab;
    return load_experiment(write_imported(import_capture(path("e"), source_reader(lab, {})), path("out")));
  }

  static void expect_correct(const Experiment& experiment) {
    const Cell cell = run(experiment).cells.at(0);
    EXPECT_THAT(cell, HasStatus(Status::ok));
    EXPECT_EQ(cell.check.against, Reference::expected);
  }
};

TEST_F(ImportCapture, NumbersAndNullPointersArriveExactly) {
  launch(
      R"(kernel void k(global float* y, global float* same, float zero, ulong big, local int* room, global int* a,
                         global int* b, global int* c) {
              y[get_global_id(0)] = same[get_global_id(0)] + signbit(zero) + (big == ULONG_MAX - 1) + !a + !b + !c; })",
      "", "4 \n2 \n1 \n");
  // Older versions end these in a NUL too.
  write("e/kernelName.txt", std::string("k\0", 2));
  write("e/buildOptions.txt", std::string("-w\0\n", 4));
  for (const int index : {0, 1}) buffer(index, 3, counting(5), {0, 6, 7, 8, 9});
  value(2, bytes_of<float>({-0.0F}));
  value(3, bytes_of<std::uint64_t>({UINT64_MAX - 1}));
  write("e/Local4.txt", "256");
  write("e/Local5.txt", "8");
  buffer(6, 0, counting(4), counting(4));  // Null now, with the dump of what it was before.
  const Experiment experiment = import();
  expect_correct(experiment);
  EXPECT_EQ(experiment.buffers.size(), 1U);
}

TEST_F(ImportCapture, APointerIntoSharedMemoryKeepsItsOffset) {
  launch("kernel void k(global float* y) { y[get_global_id(0)] = -1; }");
  buffer(0, 3, counting(8), {0, 1, 2, -1, -1, -1, -1, 7}, 12);
  expect_correct(import());
}

TEST_F(ImportCapture, AWrittenSubBufferJoinsItsParent) {
  launch(
      "kernel void k(global float* part, global const float* whole) { part[get_global_id(0)] = "
      "-whole[get_global_id(0)]; }");
  std::vector<float> after = counting(128, 1);
  for (int i = 0; i < 4; ++i) after[64 + i] = -after[i];
  buffer(0, 4, counting(32, 65), {after.begin() + 64, after.begin() + 96});
  buffer(1, 3, counting(128, 1), after);
  expect_correct(import());
}

TEST_F(ImportCapture, AnImageOfOneRowAndASamplerOfDefaults) {
  launch(
      "kernel void k(read_only image1d_t row, sampler_t s, global float* y) {"
      "  y[get_global_id(0)] = read_imagef(row, s, (get_global_id(0) + 2.5f) / 4).x; }");
  value(0, bytes_of<std::uint64_t>({7}));
  dump(0, "Image_0007_4x1x1_32bpp.raw", counting(4, 1), counting(4, 1));
  write("e/Image_MetaData_0.txt", "4\n1\n1\n4\n16\n0\n4318\n4272\n4337");
  value(1, bytes_of<std::uint64_t>({8}));
  write("e/Sampler1.txt", "CL_SAMPLER_FILTER_MODE = CL_FILTER_NEAREST");
  buffer(2, 3, counting(4, 9), {3, 4, 0, 0});
  expect_correct(import());
}

TEST_F(ImportCapture, HeadersBehindOptionsAreCopied) {
  write("the program/inc/n.h", "#define N 5");
  launch("#include <n.h>\nkernel void k(global float* y) { y[get_global_id(0)] = N; }",
         "-I \"" + path("the program/inc").string() + '"');
  buffer(0, 3, counting(4), {5, 5, 5, 5});
  const Experiment experiment = import();
  std::filesystem::remove_all(path("the program"));
  expect_correct(experiment);
}

TEST_F(ImportCapture, FallsBackToBytesWhenNothingBuildsIt) {
  launch("kernel void k(global float* y, int n) { a vendor's own }");
  buffer(0, 3, counting(4), counting(4, 1));
  value(1, bytes_of<int>({4}));
  const Experiment experiment = import();
  EXPECT_EQ(experiment.variants.at(0).steps.at(0).args.size(), 2U);
  EXPECT_EQ(experiment.buffers.at(0).type, "uchar");
}

TEST_F(ImportCapture, SaysWhatIsWrongWithACapture) {
  launch("kernel void k() {}", "", "64 eight\n");
  EXPECT_THAT(error_of([&] { import(); }), HasSubstr("worksizes.txt"));
  launch("");
  EXPECT_THAT(error_of([&] { import(); }), HasSubstr("from a binary"));
}

}  // namespace
}  // namespace kl::test
