// launch: 64 1 1 / 64 1 1
// says: waiting for another work-item
kernel void test(global uint* out, global const uint* in, int n) {
  volatile local uint flags[64];
  const uint id = get_local_id(0);
  flags[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint before = 0;
  if (id > 0)
    while ((before = flags[id - 1]) == 0) {
    }
  out[id] = flags[id] = before + 1;
}
