// launch: 1000 1 1 / 10 1 1
// launch: 37 1 1 / 1 1 1
// says: vectorised
// never says: scalar
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0);
  uint value = in[i];
  if (value & 1) {
    if (value & 2) return;
    value = n > 5 ? in[n - 1 - i] : 3;
  } else if (i > 0) {
    out[2000 + i] = in[i - 1];
  }
  out[i] = value;
}
