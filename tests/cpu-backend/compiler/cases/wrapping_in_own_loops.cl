// launch: 1 1 1 / 1 1 1
// One work-item, whose own loops are vectorised. Their indices and flags wrap round in a few bits.
kernel void test(global uint* out, global const uint* in, int n) {
  const uint key = 0xc93e5407, counted = 32 + in[0] % 4000;
  global uchar* bytes = (global uchar*)out;
  for (uint i = 0; i < 32; ++i) bytes[i] ^= ((const uchar*)&key)[i % 4];
  for (uint i = 0; i < counted; ++i) bytes[64 + i] ^= ((const uchar*)&key)[i % 4];
  for (uint i = 0; i < (size_t)n; ++i) bytes[5000 + i] ^= ((const uchar*)&key)[i % sizeof key];
  for (uint i = 0; i < counted; ++i) out[20000 + i] = in[i % 2] + i;
  for (uint i = 0; i < 1000; ++i) out[25000 + i] = in[(uchar)(i + 200)] + in[i & 7];
  for (uint i = 0; i < 1000; ++i) out[27000 + (i & 3)] += in[i];
  for (int i = 0; i < 1000; ++i) out[28000 + i] = in[200 + (char)i];
  bool odd = false;
  for (ulong i = 0; i < counted; ++i)
    if (in[i] & 8) odd = i & 1;
  out[30000] = odd;
}
