void reference(const int* starts, const int* columns, const float* entries, const float* x, float* y,
               long n) {
  for (long row = 0, k = 0; row < n; ++row) {
    double sum = 0;
    for (; k < starts[row + 1]; ++k) sum += (double)entries[k] * x[columns[k]];
    y[row] = (float)sum;
  }
}
