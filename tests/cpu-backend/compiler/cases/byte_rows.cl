// launch: 256 1 1 / 64 1 1
// launch: 61 1 1 / 1 1 1
// Each work-item walks its own length of bytes or shorts, from any alignment, and the first to the buffer's end.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0), length = i == 0 ? 37 : in[i] % 38;
  global const uchar* bytes = (global const uchar*)(in + n) - 37 - 44 * i;
  global const ushort* shorts = (global const ushort*)in + 42 * i + in[0] % 2;
  ushort row[40];
  row[0] = i;
  for (int j = 0; j < length; ++j) row[j + 1] = row[j] * 3 + bytes[j] + shorts[j];
  uint sum = row[length];
  for (int j = 1; j < 30 && bytes[j] > 9; ++j)
    if (bytes[j] & 1) sum = sum * 5 + ((global const uchar*)in + 1)[sum % 5000] + ((global const short*)in)[sum % 999];
  out[i] = sum;

  // These change under the walk.
  global uchar* own = (global uchar*)(out + 1000 + 12 * i);
  for (int j = 0; j < length; ++j) own[j + 2] = own[j] * 3 + j;
}
