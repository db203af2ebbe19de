// launch: 32768 1 1 / 64 1 1
// launch: 333 1 1 / 1 1 1
// says: vectorised
// never says: gather
// Every second or third element, or the elements backwards, but for the edges.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint sum = in[clamp(2 * i - 1, 0, n - 1)] + 3 * in[min(3 * i + 2, n - 1)] + 5 * in[max(n - 3 - 1 * i, n / 2 + 9)];
  sum += ((global const uchar*)in)[min(4 * n - 600 + 2 * i, 4 * n - 1)];
  sum += i + 1 < n / 2 ? in[2 * i + 2] : in[2 * i];
  if (in[i] & 1) sum ^= in[min(2 * i + 5, n - 1)];
  out[i] = sum;
}
