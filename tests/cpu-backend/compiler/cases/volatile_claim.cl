// A histogram as written for GPUs: a work-item tags its count, and tries again until its tag stays.
// launch: 32 1 1 / 32 1 1
// says: waiting for another work-item
kernel void test(global uint* out, global const uint* in, int n) {
  volatile local uint bins[32];
  const uint id = get_local_id(0), count_bits = (1u << 27) - 1;
  bins[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint round = 0; round < 100; ++round) {
    const uint bin = in[round * 32 + id] % 32;
    uint claim;
    do {
      claim = id << 27 | ((bins[bin] & count_bits) + 1);
      bins[bin] = claim;
    } while (bins[bin] != claim);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = bins[id] & count_bits;
}
