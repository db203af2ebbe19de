// launch: 64 1 1 / 32 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint a = in[i], b = in[i + 64], sum = 0, before = 0;
  for (int turn = 0; turn < in[0] % 2 + 5; ++turn) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint next = a * 3 + b;
    before = sum;
    sum += next;
    b = a;
    a = next;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = a ^ (b * 5) ^ (sum * 7) ^ before;
}
