#include <math.h>

void reference(const float* body, float* accel, long n) {
  for (long i = 0; i < n; ++i) {
    double sum[3] = {0, 0, 0};
    for (long j = 0; j < n; ++j) {
      double d[3];
      double squared = 0.01;
      for (int c = 0; c < 3; ++c) {
        d[c] = (double)body[4 * j + c] - body[4 * i + c];
        squared += d[c] * d[c];
      }
      const double strength = body[4 * j + 3] / (squared * sqrt(squared));
      for (int c = 0; c < 3; ++c) sum[c] += strength * d[c];
    }
    for (int c = 0; c < 3; ++c) accel[4 * i + c] = (float)(sum[c] / n);
    accel[4 * i + 3] = 0;
  }
}
