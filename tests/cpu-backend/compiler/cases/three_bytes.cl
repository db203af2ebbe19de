// launch: 1000 1 1 / 50 1 1
// Pixels of three bytes from scattered places, the buffer's first and last among them, and clamped taps.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0), pixels = n * 4 / 3;
  global const uchar* bytes = (global const uchar*)in;
  const uchar3 first = vload3(in[i] % 3, bytes), last = vload3(0, bytes + 4 * n - 3 - in[i] % 5);
  uint sum = first.x + first.y * 3 + first.z * 5 + last.x * 7 + last.y * 11 + last.z * 13;
  const int place = (int)(in[i] % pixels) - (i % 2) * pixels;
  for (int tap = -1; tap < 2; ++tap) {
    const uchar3 pixel = vload3(clamp(place + tap, 0, pixels - 1), bytes);
    sum = sum * 17 + pixel.x + (pixel.y << 8) + (pixel.z << 15);
  }
  out[i] = sum;
}
