#include "matmul.h"

#include <tbb/parallel_for.h>

extern "C" void matmul_tbb(const float* a, const float* b, float* c, long n) {
  static KL_PARTITIONER partitioner;  // The affinity partitioner learns from one call to the next.
  tbb::parallel_for(
      tbb::blocked_range<long>(0, n, KL_GRAIN),
      [=](const tbb::blocked_range<long>& rows) {
        for (long row = rows.begin(); row < rows.end(); ++row) multiply_row(a, b, c, n, row);
      },
      partitioner);
}
