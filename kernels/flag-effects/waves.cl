// The height of the water at each point, from the damped ripples of several sources.
// A source is (x, y, wave number, amplitude).
kernel void waves(global const float4* source, global float* height, int sources, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float sum = 0;
  for (int s = 0; s < sources; ++s) {
    float dx = (float)x / n - source[s].x;
    float dy = (float)y / n - source[s].y;
    float r = sqrt(dx * dx + dy * dy);
    sum += source[s].w * sin(40 * source[s].z * r) * exp(-r) / (1 + r);
  }
  height[y * n + x] = sum;
}
