// launch: 122 1 1 / 61 1 1
// launch: 64 1 1 / 32 1 1
// says: vectorised
// never says: gather
kernel void test(global uint* out, global const uint* in, int n) {
  local uint4 staged[62];
  const int i = get_global_id(0), id = get_local_id(0);
  global const uint4* last = (global const uint4*)(in + n) - get_global_size(0);
  staged[id] = max(last[i] * 3, 1U << 30) + in[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 30 && (in[i] & 1)) ((global uint4*)out)[i] = staged[id + 1] ^ last[i];
  if (id > 40) ((global uint4*)out)[200 + i] = staged[id].yxzw + last[i];
}
