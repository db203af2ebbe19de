#include <math.h>
#include <stdlib.h>

// The transform from its definition.
void reference(float* signals, long n, long count) {
  double* cosine = (double*)malloc(sizeof(double) * 4 * n);
  double *sine = cosine + n, *in = sine + n;
  for (long k = 0; k < n; ++k) {
    cosine[k] = cos(2 * acos(-1.0) * k / n);
    sine[k] = -sin(2 * acos(-1.0) * k / n);
  }
  for (float* signal = signals; signal < signals + 2 * n * count; signal += 2 * n) {
    for (long i = 0; i < 2 * n; ++i) in[i] = signal[i];
    for (long k = 0; k < n; ++k) {
      double real = 0, imaginary = 0;
      for (long t = 0; t < n; ++t) {
        const long turn = k * t & (n - 1);
        real += in[2 * t] * cosine[turn] - in[2 * t + 1] * sine[turn];
        imaginary += in[2 * t] * sine[turn] + in[2 * t + 1] * cosine[turn];
      }
      signal[2 * k] = (float)real;
      signal[2 * k + 1] = (float)imaginary;
    }
  }
  free(cosine);
}
