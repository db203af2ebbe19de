// launch: 3000 1 1 / 20 1 1
// says: vectorised
// Records that take several kinds of atomics, most of which change nothing; and claims, each won by one work-item.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  global uint* record = out + 8 + 8 * (in[i] % 50);
  const uint value = in[i + 3000];
  atomic_max(record, value);
  atomic_min((global int*)record + 1, value);
  atomic_max((global int*)record + 2, value);
  atomic_or(record + 3, 1u << (value % 23));
  atomic_max(out, value >> 1);
  const uint bit = 1u << (value >> 27);
  if (!(atomic_or(record + 4, bit) & bit)) atomic_add(record + 5, value >> 27);
}
