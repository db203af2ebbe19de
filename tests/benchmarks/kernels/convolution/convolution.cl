__kernel void convolve(__global const float* in, __global float* out, __constant float* weights, int width,
                       int height, int radius) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0.0f;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    const int row = clamp(y + dy, 0, height - 1);
    for (int dx = -radius; dx <= radius; dx++)
      sum += weights[tap++] * in[row * width + clamp(x + dx, 0, width - 1)];
  }
  out[y * width + x] = sum;
}
