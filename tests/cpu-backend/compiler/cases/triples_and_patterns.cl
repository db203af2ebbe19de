// launch: 1000 1 1 / 50 1 1
// launch: 64 1 1 / 64 1 1
// Records of three bytes, words and longs, also under a mask; and lanes that repeat or swap their neighbours.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  global const uchar* bytes = (global const uchar*)in;
  global const uint* last = in + n - get_global_size(0);
  const uint mixed = last[i ^ 1] + last[i / 2 * 2] * 3 + in[i / 4 + 7] * 5 + bytes[(i & ~1) + 1] + in[(i + 1) & ~1];
  const uchar3 pixel = vload3(i, bytes);
  vstore3(pixel.zxy + (uchar)mixed, i, (global uchar*)out);
  vstore3(vload3(i, in).yzx * mixed, i, out + 1000);
  if (i < 300 || mixed % 5 != 0) vstore3((ulong3)(mixed, last[i ^ 3], i) << 20, i, (global ulong*)(out + 4000));
}
