__kernel void median(__global const uchar* in, __global uchar* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1) return;
  uchar window[9];
  for (int i = 0; i < 9; i++) window[i] = in[mad24(y + i / 3 - 1, width, x + i % 3 - 1)];
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      if (window[j] < window[i]) {
        const uchar t = window[i];
        window[i] = window[j];
        window[j] = t;
      }
    }
  }
  out[mad24(y, width, x)] = window[4];
}
