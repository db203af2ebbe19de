// launch: 64 1 1 / 32 1 1
// says: its own vector types
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  ((global uint16*)out)[i] = ((global const uint16*)in)[i] + 1;
}
