// launch: 1000 1 1 / 50 1 1
// says: vectorised
// says: tally
// never says: waiting
// Other spellings of atomics on floats. The sums are of small integers, and so exact in any order.
void add_by_swapping(volatile global float* p, float v) {
  while ((v = atomic_xchg(p, atomic_xchg(p, 0.0f) + v)) != 0.0f) {
  }
}

void add_unless_idle(volatile global float* p, float v) {
  for (;;) {
    const float old = *p, sum = old + v;
    if (sum == old) break;
    if (atomic_cmpxchg((volatile global uint*)p, as_uint(old), as_uint(sum)) == as_uint(old)) break;
  }
}

void raise_to(volatile local uint* p, float v) {
  uint seen = *p;
  while (as_float(seen) < v) {
    const uint old = seen;
    seen = atomic_cmpxchg(p, old, as_uint(v));
    if (seen == old) break;
  }
}

kernel void test(global float* out, global const uint* in, int n) {
  local uint greatest[4];
  const int i = get_global_id(0);
  if (get_local_id(0) < 4) greatest[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint hash = in[i];
  for (int k = 0; k < n / 100; ++k) hash = hash * 31 + in[k];
  raise_to(greatest + hash % 4, hash % 1000);
  barrier(CLK_LOCAL_MEM_FENCE);
  add_by_swapping(out + hash % 5, as_float(greatest[i % 4]));
  add_unless_idle(out + 5 + hash % 7, hash / 7 % 3);
}
