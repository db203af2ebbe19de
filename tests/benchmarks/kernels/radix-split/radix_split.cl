#define GROUP 128

uint inclusive_scan(uint value, __local uint* sums) {
  uint at = get_local_id(0);
  sums[at] = 0;
  at += GROUP;
  sums[at] = value;
  for (uint offset = 1; offset < GROUP; offset <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint t = sums[at] + sums[at - offset];
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[at] = t;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return sums[at];
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void split(__global uint* keys, uint first_bit) {
  __local uint sums[2 * GROUP], moved[GROUP];
  const uint lid = get_local_id(0);
  uint key = keys[get_global_id(0)];
  for (uint bit = first_bit; bit < first_bit + 4; bit++) {
    const uint clear = !((key >> bit) & 1);
    const uint before = inclusive_scan(clear, sums) - clear;
    moved[clear ? before : sums[2 * GROUP - 1] + lid - before] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    key = moved[lid];
  }
  keys[get_global_id(0)] = key;
}
