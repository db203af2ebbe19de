// The region after the barrier starts in the middle of two loops.
// launch: 512 1 1 / 32 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0), group = get_group_id(0), bits = group * 157 + 255;
  uint x = i, outer = 1 + (2 + group) % 4;
  do {
    for (uint inner = 1 + (1 + bits) % 4; inner > 0; --inner) {
      out[i] = out[i] * 3 + x;
      for (uint j = x & 3; j > 0; --j) x = (x ^ x >> 3) + 44u;
      out[i] = out[i] * 3 + x;
      if (inner & 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (bits & 32) break;
      }
    }
  } while (--outer);
  out[i] += x ^ group;
}
