void reference(double a, const float* x, float* y, long n) {
  for (long i = 0; i < n; ++i) y[i] = (float)(a * x[i] + y[i]);
}
