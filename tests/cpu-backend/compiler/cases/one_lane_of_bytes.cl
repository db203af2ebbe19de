// launch: 200 1 1 / 100 1 1
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  const uint few[3] = {~1u, ~2u, ~i}, choice = in[i];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) < 1) ((global uchar*)out)[i] = few[choice % 3];
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[1000 + i] = few[0] + 3 * few[1] + 5 * few[2];
}
