kernel void run(global float* out, global const float* in, int n) {
  const int i = get_global_id(0);
  const float radius = sqrt(-2.0f * log(in[i] + 0.5f));
  const float angle = 2.0f * M_PI_F * i / n;
  out[i] = exp(0.1f * radius * cos(angle)) + radius * sin(angle);
}
