// Volatile local memory that nobody waits on is still accessed by vectors.
// launch: 256 1 1 / 128 1 1
// says: vectorised
// never says: scalar
kernel void test(global uint* out, global const uint* in, int n) {
  volatile local uint sums[128];
  const uint id = get_local_id(0);
  sums[id] = in[get_global_id(0)];
  for (uint s = 64; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < s) sums[id] += sums[id + s];
  }
  if (id == 0) out[get_group_id(0)] = sums[0];
}
