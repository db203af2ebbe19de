// launch: 500 1 1 / 20 1 1
// says: vectorised
// Many values leave a loop by two ways, in iterations that differ from lane to lane.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint v[16];
  for (int k = 0; k < 16; ++k) v[k] = in[i + 500 * k];
  for (uint step = 0; step < in[i] % 50; ++step) {
    for (int k = 0; k < 16; ++k) v[k] = v[k] * 5 + (v[(k + 1) % 16] >> 3);
    if (v[3] % 41 == 0) break;
    for (int k = 0; k < 16; ++k) v[k] ^= step + k;
  }
  for (int k = 0; k < 16; ++k) out[i + 500 * k] = v[k];
}
