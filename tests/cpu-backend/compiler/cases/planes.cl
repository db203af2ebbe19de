// launch: 64 32 1 / 16 4 1
// launch: 30 6 1 / 10 2 1
// Local arrays of vectors and structs: swapped by pointer, of mixed fields, and one whose index wraps.
typedef struct {
  uint weight;
  ushort low, high;
  uint count;
} Record;

kernel void test(global uint* out, global const uint* in, int n) {
  local uint4 first[70], second[70];
  local Record records[70];
  local uint words[140];
  const uint t = get_local_id(1) * get_local_size(0) + get_local_id(0);
  const uint size = get_local_size(0) * get_local_size(1);
  const uint i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  local uint4 *from = first + 1, *to = second + 1;
  from[t] = (uint4)(in[i], i, in[i] >> 7, 1) * 3;
  if (t == 0) from[-1] = to[-1] = 0;
  records[t] = (Record){in[i] * 5, in[i] >> 3, i, 0};
  const uint far = t + (in[0] | 1u << 31) - (in[0] & ~(1u << 31));
  words[2 * far] = i * 3;
  words[2 * far + 1] = in[i] >> 1;
  for (uint round = 0; round < 3 + in[1] % 2; ++round) {
    barrier(CLK_LOCAL_MEM_FENCE);
    to[t] = from[t].yzwx + from[(int)t - 1] * 3;
    atomic_add(&records[size - 1 - t].count, from[t].z);
    local uint4* kept = from;
    from = to;
    to = kept;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint4 sums = from[t];
  out[i] = sums.x + sums.y * 3 + sums.z * 5 + sums.w * 7 + records[t].weight + records[t].low * records[t].high +
           records[t].count + words[2 * (size - 1 - t)] * words[2 * t + 1];
}
