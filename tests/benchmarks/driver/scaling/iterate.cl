__kernel void iterate(__global const float* in, __global float* out, int steps) {
  float x = in[get_global_id(0)];
  for (int i = 0; i < steps; i++) x = 2.5f * x * (1.0f - x);
  out[get_global_id(0)] = x;
}
