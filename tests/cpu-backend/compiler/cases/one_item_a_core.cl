// launch: 2 1 1 / 1 1 1
// says: too few work-items
kernel void test(global uint* out, global const uint* in, int n) {
  const int share = n / get_global_size(0) - 3, first = get_global_id(0) * share;
  uint sum = 0;
  for (int i = first; i < first + share; i++) sum += out[i] = 3 * in[i];
  out[first] = sum;
}
