// launch: 1000 1 1 / 20 1 1
// says: its own record
// never says: load from scattered
// Records of three words, the last of which ends with the buffer; and three words in every four.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint3 v = vload3(i % 3 == 0 ? 999 : in[i] % 1000, in + n - 3000);
  if (v.x & 1) v += 3 * vload3(v.y % 1000, in + 1).zxy;
  vstore3(v, i * 7 % 1000, out + n - 3000);
  if (v.z & 2) vstore3(v.yzx, i * 13 % 1000, out + 5000);
  vstore3(vload3(0, in + 4 * i + 1) + 1, 0, out + 4 * i + 1);
}
