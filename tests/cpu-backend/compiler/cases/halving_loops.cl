// launch: 256 1 1 / 64 1 1
// launch: 64 1 1 / 16 1 1
// never says: scattered
// Inner loops that start where the outer one says, and may not run at all. One ends early, and its counter
// and its sum are used after it.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint keys[128];
  const int t = get_local_id(0), size = get_local_size(0), i = get_global_id(0);
  keys[t] = in[i];
  keys[t + size] = in[i] * 7;
  uint trace = 0;
  for (int span = 2; span <= 2 * size; span *= 2) {
    for (int stride = span / 4; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const int low = 2 * t - (t & (stride - 1));
      const uint a = keys[low], b = keys[low + stride];
      if ((a > b) == !(t & span)) {
        keys[low] = b;
        keys[low + stride] = a;
      }
    }
    uint stride = span, sum = span;
    do {
      barrier(CLK_LOCAL_MEM_FENCE);
      sum = sum * 3 + keys[(t ^ stride) & (size - 1)];
      trace += stride;
      stride >>= 1;
    } while (stride > 2);
    trace = trace * 5 + sum + stride;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = keys[t] + 3 * keys[t + size] + trace;
}
