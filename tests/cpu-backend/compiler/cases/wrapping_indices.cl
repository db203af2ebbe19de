// launch: 64 1 1 / 32 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0);
  global long* wide = (global long*)out;
  wide[i] = (int)(i + 0x7ffffff5u);
  wide[64 + i] = i - 3;
  if (i >= 3) wide[128 + i] = in[i - 3] + (ulong)(i - 3);
  if ((int)(0x80000004u - i) >= 0) wide[192 + i] = 0x80000004u - i;
  wide[256 + i] = in[(uchar)(i + 250)];
}
