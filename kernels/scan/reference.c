void reference(const unsigned* values, unsigned* sums, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; ++i) sums[i] = sum += values[i];
}
