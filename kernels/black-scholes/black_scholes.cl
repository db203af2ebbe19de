// The prices of European call and put options.

// The standard normal distribution function, within 7.5e-8 (Abramowitz and Stegun, 26.2.17).
float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global const float* spot, global const float* strike, global const float* years,
                          global float* call, global float* put, float rate, float volatility, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float discounted = strike[i] * exp(-rate * years[i]);
  float price = spot[i] * normal(d1) - discounted * normal(d1 - spread);
  put[i] = price - spot[i] + discounted;
  call[i] = price;
}
