#include <math.h>

void reference(const float* source, float* height, long sources, long n) {
  for (long i = 0; i < n * n; ++i) {
    double sum = 0;
    for (const float* s = source; s < source + 4 * sources; s += 4) {
      const double r = hypot((double)(i % n) / n - s[0], (double)(i / n) / n - s[1]);
      sum += s[3] * sin(40.0 * s[2] * r) * exp(-r) / (1 + r);
    }
    height[i] = (float)sum;
  }
}
