// launch: 1000 1 1 / 50 1 1
// What a lane read under a condition is used after the join, when the lane has overwritten it.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  out[i] = in[i] * 7;
  barrier(CLK_GLOBAL_MEM_FENCE);
  uint old = in[i] >> 3;
  if (in[i] & 4) {
    old = out[i];
    out[i] = i;
  }
  out[i + 1000] = old;
}
