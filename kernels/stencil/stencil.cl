// One step of heat diffusion: each inner point moves towards its four neighbours. The edge stays as it is.
kernel void stencil(global const float* before, global float* after, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  int i = y * width + x;
  float value = before[i];
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
    value = 0.5f * value + 0.125f * (before[i - 1] + before[i + 1] + before[i - width] + before[i + width]);
  }
  after[i] = value;
}
