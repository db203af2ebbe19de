// launch: 100 1 1 / 20 1 1
// says: vectorised
// never says: scalar
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint hash = in[i];
  for (int k = 0; k < n / 100; ++k) hash = hash * 31 + in[k];
  if (hash & 16) return;
  volatile global uint* total = &out[hash % 3];
  uint old, seen = *total;
  do {
    old = seen;
    seen = atomic_cmpxchg(total, old, as_uint(as_float(old) + hash % 100));
  } while (seen != old);
}
