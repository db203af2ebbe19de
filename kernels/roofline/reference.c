#include <math.h>

// The closed form of the recurrence.
void reference(const float* in, float* out, double a, double b, long rounds, long n) {
  const double power = pow(a, (double)rounds);
  for (long i = 0; i < n; ++i) out[i] = (float)(power * in[i] + b * (1 - power) / (1 - a));
}
