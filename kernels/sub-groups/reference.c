void reference(const float* values, float* sums, long n, long block) {
  for (long start = 0; start < n; start += block) {
    double sum = 0;
    for (long i = start; i < start + block && i < n; ++i) sum += values[i];
    sums[start / block] = (float)sum;
  }
}
