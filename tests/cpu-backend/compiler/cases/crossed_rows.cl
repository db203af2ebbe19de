// launch: 256 256 1 / 16 16 1
// launch: 48 16 1 / 8 8 1
// Tiles that are filled element by element, up to the very end of the buffer: clamped, padded with zeros, wrapped,
// and from rows that run backwards.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint words[18][19], zeroed[21][21];
  local uchar bytes[20][20];
  const int lx = get_local_id(0), ly = get_local_id(1), lid = ly * get_local_size(0) + lx;
  const int x0 = get_group_id(0) * 16 - 1, y0 = get_group_id(1) * 16 - 1, size = get_local_size(0) * get_local_size(1);
  for (int i = lid; i < 18 * 18; i += size)
    words[i / 18][i % 18] = in[clamp(y0 + i / 18, 0, 255) * 256 + clamp(x0 + i % 18, 0, 255)] +
                            in[n - 18 - i / 18 * 40 + i % 18] + in[n - 19 + (i + x0 + 1) % 19];
  for (int i = lid; i < 21 * 21; i += size) {
    const int x = x0 + i % 21, y = y0 + i / 21;
    zeroed[i / 21][i % 21] = x >= 0 && y >= 0 && x < 256 && y < 256 ? in[y * 256 + x] : 0;
  }
  for (int i = lid; i < 20 * 20; i += size)
    bytes[i / 20][i % 20] = ((global const uchar*)in)[4 * n - 20 - (19 - i / 20) * 100 + i % 20];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(1) * 256 + get_global_id(0)] = words[ly][lx] + 3 * words[ly + 2][lx + 2] + zeroed[ly][lx] +
                                                   5 * zeroed[ly + 5][lx + 5] + bytes[ly][lx] * bytes[ly + 4][lx + 4];
}
