// launch: 8192 1 1 / 2 1 1
// launch: 4100 2 1 / 2 2 1
// launch: 3001 1 1 / 1 1 1
// says: runs as one work-item
kernel void test(global uint* out, global const uint* in, int n) {
  local uint ping[4], pong[4];
  local uchar flags[4];
  local ulong wide;
  local int count;
  const int size = get_local_size(0) * get_local_size(1);
  const int lid = get_local_id(1) * get_local_size(0) + get_local_id(0);
  const int group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  const int id = get_global_id(1) * get_global_size(0) + get_global_id(0);
  if (in[group] % 7 == 0) return;
  local uint *from = ping, *to = pong;
  from[lid] = in[id];
  if (lid == 0) count = 0, wide = (ulong)in[group] << 20;
  // Neighbouring groups go round different numbers of times.
  for (uint round = 0; round <= in[group] % 5; ++round) {
    barrier(CLK_LOCAL_MEM_FENCE);
    to[lid] = from[(lid + 1) % size] * 3 + from[in[id + round] % size];
    flags[lid] = to[lid] >> 5;
    if (to[lid] & 1) atomic_inc(&count);
    local uint* other = from;
    from = to, to = other;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = from[size - 1 - lid] + flags[(lid + 1) % size] + count + (wide >> 13);
}
