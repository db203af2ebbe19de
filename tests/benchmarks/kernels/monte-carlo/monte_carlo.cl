float next_uniform(ulong* state) {
  const ulong old = *state;
  *state = old * 6364136223846793005UL + 1442695040888963407UL;
  const uint bits = rotate((uint)(((old >> 18) ^ old) >> 27), (uint)(old >> 59));
  return ((bits >> 9) + 0.5f) / 8388608.0f;
}

__kernel void paths(__global float* payoff, int steps, float drift, float volatility) {
  ulong state = (get_global_id(0) + 1) * 0x9e3779b97f4a7c15UL;
  float price = 100.0f, sum = 0.0f;
  for (int i = 0; i < steps; i++) {
    const float radius = sqrt(-2.0f * log(next_uniform(&state)));
    price *= exp(drift + volatility * radius * cos(2.0f * M_PI_F * next_uniform(&state)));
    sum += price;
  }
  payoff[get_global_id(0)] = max(sum / steps - 100.0f, 0.0f);
}
