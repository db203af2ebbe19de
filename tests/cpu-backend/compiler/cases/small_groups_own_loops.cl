// launch: 3072 1 1 / 3 1 1
// Groups of three run one work-item at a time under some tactics, and LLVM then rewrites their loops.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint rows[3][16];
  const int me = get_local_id(0);
  for (int i = 0; i < 16; ++i) rows[me][i] = in[get_global_id(0) * 16 + i];
  for (uint round = 0; round <= in[get_group_id(0)] % 4; ++round) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (uint i = 0; i < rows[me][round] % 16; ++i) sum += in[rows[(me + 1) % 3][i] % n];
    barrier(CLK_LOCAL_MEM_FENCE);
    rows[me][sum % 16] += sum;
  }
  out[get_global_id(0)] = rows[me][0] ^ rows[me][7];
}
