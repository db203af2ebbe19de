// launch: 512 1 1 / 128 1 1
// launch: 90 1 1 / 30 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  local uint counts[16], tickets;
  const uint id = get_local_id(0), value = in[get_global_id(0)];
  if (id < 16) counts[id] = 0;
  if (id == 0) tickets = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&counts[value % 16]);
  atomic_max(&out[16], value);
  if (value & 1) out[100 + get_group_id(0) * 512 + atomic_add(&tickets, 3)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 16) atomic_add(&out[id], counts[id]);
}
