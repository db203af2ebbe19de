#include "tests/core/rig/rig.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

using Baselines = Sandbox;

std::string baseline(const std::string& source, const std::string& function, const std::string& more = "") {
  return "[[baselines]]\nsource = \"" + source + "\"\nfunction = \"" + function +
         "\"\nargs = [\"x\", \"y\", { type = \"int\", value = 256 }, { type = \"float\", value = 2 }]\n" +
         more + "\n";
}

const std::string c_source =
    "void plain(const float* x, float* y, int n, float a) { for (int i = 0; i < n; ++i) y[i] = a * x[i]; }\n";

TEST_F(Baselines, EachLanguageAndThreadingGetsTheSameInputs) {
  write("r.c", c_source);
  write("omp.c", R"(#include <omp.h>
      void parallel(const float* x, float* y, int n, float a) {
        omp_sched_t kind; int chunk;
        omp_get_schedule(&kind, &chunk);
        if ((kind & 7) != omp_sched_dynamic || chunk != 7 || omp_get_max_threads() != 1) return;
        #pragma omp parallel for schedule(runtime)
        for (int i = 0; i < n; ++i) y[i] = a * x[i];
      })");
  write("r.cpp", R"(#include <tbb/parallel_for.h>
      extern "C" void tasks(const float* x, float* y, int n, float a) {
        tbb::parallel_for(tbb::blocked_range<int>(0, n, KL_GRAIN), [=](auto r) { for (int i = r.begin(); i < r.end(); ++i) y[i] = a * x[i]; }, KL_PARTITIONER());
      })");
  write("r.f90",
        "subroutine old(x, y, n, a) bind(c)\n use iso_c_binding\n integer(c_int), value :: n\n "
        "real(c_float), value :: a\n"
        " real(c_float) :: x(n), y(n)\n y = a * x\nend subroutine\n");
  const Results results =
      run(experiment(
              twice_source,
              "measure.compute_units = [1]\n" + twice_buffers + variant("twice") + baseline("r.c", "plain") +
                  baseline("omp.c", "parallel",
                           "threading = \"openmp\"\nschedule = \"dynamic\"\nchunk = 7\nflags.O2 = \"-O2\"") +
                  baseline("r.cpp", "tasks",
                           "threading = \"tbb\"\npartitioner = \"simple\"\ngrain = 16\nflags.O0 = \"-O0\"") +
                  baseline("r.f90", "old")),
          {}, {"builtin", "g++", "gfortran"});
  ASSERT_EQ(results.cells.size(), 5U);
  for (const Cell& cell : results.cells) {
    ASSERT_THAT(cell, HasStatus(Status::ok));
    EXPECT_EQ(cell.check.against, Reference::baseline);
    EXPECT_EQ(cell.build->listings.at(0).language, CodeLanguage::assembly);
  }
}

TEST_F(Baselines, TheReferenceOverrulesTheDriversEvenWhenItIsNotChosen) {
  write("r.c", c_source);
  const Results results = run(experiment("kernel void k(global float* y) { y[get_global_id(0)] = NAN; }",
                                         twice_buffers + variant("k") + baseline("r.c", "plain")),
                              {}, {"builtin"});
  ASSERT_THAT(results.cells, ElementsAre(HasStatus(Status::wrong)));
  EXPECT_THAT(results.cells[0].message, HasSubstr("the baseline 'plain' built by g++"));
}

TEST_F(Baselines, FaultsCostTheirOwnCells) {
  write("r.c", c_source +
                   "void wild(float* x, float* y) { *(volatile int*)8 = 1; }\nvoid past(float* x, float* y) "
                   "{ y[256] = 0; }\n");
  write("bad.c", "\nvoid bad(void) { nope; }\n");
  const Results results =
      run(experiment(twice_source, twice_buffers + baseline("r.c", "plain") + baseline("r.c", "wild") +
                                       baseline("r.c", "past") + baseline("r.c", "absent") +
                                       baseline("bad.c", "bad")),
          {.compilers = {"no-such-c++"}}, {"g++", "no-such-c++"});
  EXPECT_THAT(cell_of(results, "plain", "g++"), HasStatus(Status::ok));
  EXPECT_THAT(cell_of(results, "plain", "no-such-c++").message, HasSubstr("not installed"));
  EXPECT_THAT(cell_of(results, "wild", "g++"), HasStatus(Status::crashed));
  EXPECT_THAT(cell_of(results, "past", "g++").check.stray_writes, ElementsAre("y"));
  EXPECT_THAT(cell_of(results, "absent", "g++").message, HasSubstr("no function 'absent' with C linkage"));
  EXPECT_THAT(cell_of(results, "bad", "g++").message, HasSubstr("bad.c:2:18"));
}

}  // namespace
}  // namespace kl::test
