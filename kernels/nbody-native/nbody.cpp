#include "nbody.h"

#include <tbb/parallel_for.h>

extern "C" void nbody_tbb(const float* body, float* accel, long n) {
  static KL_PARTITIONER partitioner;  // The affinity partitioner learns from one call to the next.
  tbb::parallel_for(
      tbb::blocked_range<long>(0, (n + block - 1) / block, KL_GRAIN),
      [=](const tbb::blocked_range<long>& blocks) {
        for (long i = blocks.begin(); i < blocks.end(); ++i) accelerate_block(body, accel, n, i * block);
      },
      partitioner);
}
