#include "nbody.h"

void nbody_serial(const float* body, float* accel, long n) {
  for (long first = 0; first < n; first += block) accelerate_block(body, accel, n, first);
}

void nbody_openmp(const float* body, float* accel, long n) {
#pragma omp parallel for schedule(runtime)
  for (long first = 0; first < n; first += block) accelerate_block(body, accel, n, first);
}
