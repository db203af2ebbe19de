#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

class Pointers : public Sandbox {
protected:
  Experiment with_arguments(const std::string& arguments, const std::string& expected = "1") const {
    return experiment("kernel void k(global int* a, global int* b, int n) { a[0] = 1; if (b) b[0] = 1; }",
                      R"(buffers.y = { type = "int", count = 64, expected = { expression = ")" + expected +
                          "\" } }\n" + R"(variants = [{ kernel = "k", global = [1], args = )" + arguments +
                          " }]");
  }
};

TEST_F(Pointers, OffsetsThatNoSubBufferCanHaveUseSharedMemory) {
  const Results results =
      run(with_arguments(R"([{ value = "y", byte_offset = 4 }, { value = "y", byte_offset = 12 }, 0])",
                         "i == 1 || i == 3"),
          {.drivers = {pocl()}, .timeout_seconds = 200}, {"pocl"});
  EXPECT_THAT(results.cells, ElementsAre(HasStatus(Status::ok)));
}

TEST_F(Pointers, AWritePastAShiftedBufferIsStillCaught) {
  const Experiment stray =
      experiment("kernel void k(global int* a) { a[1] = 1; }", R"(buffers.y = { type = "int", count = 64 }
      variants = [{ kernel = "k", global = [1], args = [{ value = "y", byte_offset = 252 }] }])");
  EXPECT_THAT(run(stray).cells.at(0).message, HasSubstr("past the end of 'y', at index 64"));
}

TEST_F(Pointers, MistakesNameTheirArgument) {
  EXPECT_THAT(run(with_arguments(R"([{ value = "y", byte_offset = 256 }, "null", 0])")).cells.at(0).message,
              HasSubstr("args.a: the offset lies past the 256 bytes"));
  EXPECT_THAT(run(with_arguments(R"(["y", "y", "null"])")).cells.at(0).message,
              HasSubstr("args.n: the kernel takes a number"));
  EXPECT_THAT(error_of([&] { with_arguments(R"(["y", "y", { value = 1, byte_offset = 4 }])"); }),
              HasSubstr("only a buffer has an offset"));
}

}  // namespace
}  // namespace kl::test
