// launch: 2048 1 1 / 1 1 1
// launch: 4096 1 1 / 2 1 1
// says: one from each of as many work-groups
// Groups that share a vector wait at the barrier in different rounds.
kernel void test(global uint* out, global const uint* in, int n) {
  const int id = get_global_id(0);
  uint value = in[id];
  for (uint round = 0; round < (get_group_id(0) & 3); ++round) {
    int turns = 1 + in[get_group_id(0)] % 4;
    do {
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    } while (--turns);
    for (uint s = value & 3; s > 0; --s) value = (value ^ value >> 3) * 621 + 331;
  }
  out[id] = value;
}
