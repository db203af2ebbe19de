__kernel void stencil(__global const float* in, __global float* out, int n) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * n + x;
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
    out[at] = 0.5f * in[at] + 0.125f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}
