// Blocks give the compiler independent vectors to overlap.
enum { block = 64 };

void iterate(const float* restrict in, float* restrict out, long n, long steps) {
#pragma omp parallel for schedule(dynamic, 16)
  for (long start = 0; start < n; start += block) {
    float x[block];
    for (int k = 0; k < block; ++k) x[k] = in[start + k];
    for (long i = 0; i < steps; ++i)
      for (int k = 0; k < block; ++k) x[k] = 2.5f * x[k] * (1.0f - x[k]);
    for (int k = 0; k < block; ++k) out[start + k] = x[k];
  }
}
