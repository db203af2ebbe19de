kernel void run(global float* out, global const float* in, int n) {
  const int i = get_global_id(0);
  const float2 c = (float2)(3.0f * (i % 128) / 128 - 2.0f, 2.0f * i / n - 1.0f);
  float2 z = in[i];
  int steps = 0;
  for (; steps < 64 && dot(z, z) < 4.0f; ++steps) z = (float2)(z.x * z.x - z.y * z.y, 2.0f * z.x * z.y) + c;
  out[i] = steps;
}
