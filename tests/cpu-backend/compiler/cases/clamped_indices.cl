// launch: 640 1 1 / 64 1 1
// launch: 333 1 1 / 1 1 1
// says: vectorised
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0), width = 100 + in[0] % 2;
  const int x = i % width, y = i / width;
  out[(i + 9) % get_global_size(0)] = in[y * width + clamp(x - 1, 0, width - 1)] + in[min(n - 300 + i, n - 1)] * in[y] +
                                      ((global const uchar*)in)[max(i - 2, 0)];
}
