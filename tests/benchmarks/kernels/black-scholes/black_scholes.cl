#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double normal_cdf(double d) {
  const double k = 1.0 / (1.0 + 0.2316419 * fabs(d));
  const double series =
      k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
  return d > 0 ? 1.0 - tail : tail;
}

__kernel void price(__global double* call, __global double* put, __global const double* spot,
                    __global const double* strike, __global const double* years, double rate,
                    double volatility, unsigned int n) {
  for (unsigned int i = get_global_id(0); i < n; i += get_global_size(0)) {
    const double spread = volatility * sqrt(years[i]);
    const double d1 = (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    const double n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    const double discounted = strike[i] * exp(-rate * years[i]);
    call[i] = spot[i] * n1 - discounted * n2;
    put[i] = discounted * (1.0 - n2) - spot[i] * (1.0 - n1);
  }
}
