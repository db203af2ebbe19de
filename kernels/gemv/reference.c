void reference(const float* matrix, const float* x, float* y, long rows, long columns) {
  for (long row = 0; row < rows; ++row) {
    double sum = 0;
    for (long k = 0; k < columns; ++k) sum += (double)matrix[row * columns + k] * x[k];
    y[row] = (float)sum;
  }
}
