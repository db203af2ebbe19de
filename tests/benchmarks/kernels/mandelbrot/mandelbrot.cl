// Fused operations would change the counts from one driver to the next.
#pragma OPENCL FP_CONTRACT OFF

__kernel void mandelbrot(__global int* counts, float left, float top, float spacing, int width, int limit) {
  const int id = get_global_id(0);
  const float cx = left + spacing * (id % width), cy = top + spacing * (id / width);
  float x = 0, y = 0;
  int i = 0;
  while (i < limit && x * x + y * y <= 4.0f) {
    const float t = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = t;
    i++;
  }
  counts[id] = i;
}
