kernel void run(global float* out, global const float* in, int n) {
  const int i = get_global_id(0);
  if (i < n) out[i] += 2.5f * in[i];
}
