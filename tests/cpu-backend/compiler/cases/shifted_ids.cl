// launch: 1024 1 1 / 64 1 1
// Masks on ids that were shifted either way, which keep all, some or none of the lanes' own bits.
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0);
  out[i] = in[i / 128 * 16 * 130 + i % 128 * 16] + in[i / 4 * 2] * 3 + in[(i * 4 ^ 0xfc) + 1] * 5 +
           in[i * 8 & 0x3b] * 7 + in[i * 12 | 3] * 11 + in[i * 12 ^ 0x3fc] * 13 + in[i >> 2 & 0x3e] * 17;
}
