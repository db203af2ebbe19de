// launch: 48 400 1 / 48 1 1
// launch: 20 300 1 / 10 2 1
// says: tally
// Neighbouring work-items update neighbouring elements, of a tally and of local memory. Some are idle, and in
// some rows the elements wrap round.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint sums[64], greatest[64];
  const uint x = get_global_id(0), y = get_global_id(1), t = get_local_id(0);
  for (uint k = t; k < 64 && get_local_id(1) == 0; k += get_local_size(0)) sums[k] = greatest[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint round = 0; round < 20; ++round) {
    const uint value = in[y * 48 + x + round];
    atomic_add(&sums[(t + in[y + round] % 40) % 64], value);
    if (value % 3 != 0) atomic_max(&greatest[t + round % 16], value);
    if (value % 5 != 0) atomic_sub(&out[in[y * 20 + round] % 100 * 48 + x], value);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[5000 + y % 7 * 48 + x], sums[t] + 3 * sums[t + 16] + greatest[t + 9]);
}
