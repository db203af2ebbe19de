// launch: 64 1 1 / 64 1 1
// says: waiting for another work-item
kernel void test(global uint* out, global const uint* in, int n) {
  while (atomic_cmpxchg(&out[0], 0, 1) != 0) {
  }
  ((volatile global uint*)out)[1] += in[get_global_id(0)];
  atomic_xchg(&out[0], 0);
}
