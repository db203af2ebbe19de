void stencil(const float* restrict in, float* restrict out, long n) {
#pragma omp parallel for schedule(static)
  for (long y = 1; y < n - 1; ++y)
    for (long at = y * n + 1; at < y * n + n - 1; ++at)
      out[at] = 0.5f * in[at] + 0.125f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}
