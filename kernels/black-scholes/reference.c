#include <math.h>

static double normal(double d) {
  return erfc(-d / sqrt(2.0)) / 2;
}

void reference(const float* spot, const float* strike, const float* years, float* call, float* put,
               double rate, double volatility, long n) {
  for (long i = 0; i < n; ++i) {
    const double spread = volatility * sqrt(years[i]);
    const double discounted = strike[i] * exp(-rate * years[i]);
    const double d1 = log(spot[i] / discounted) / spread + spread / 2;
    const double d2 = d1 - spread;
    call[i] = (float)(spot[i] * normal(d1) - discounted * normal(d2));
    put[i] = (float)(discounted * normal(-d2) - spot[i] * normal(-d1));
  }
}
