// launch: 256 1 1 / 64 1 1
// launch: 100 1 1 / 50 1 1
// Patterns at a buffer's end, with gaps that others write, under masks that leave the first lane's index
// wrapped, and stores that overwrite each other.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint words[400];
  local uchar bytes[200];
  const uint t = get_local_id(0), i = get_global_id(0), last = n - get_global_size(0);
  for (uint k = t; k < 400; k += get_local_size(0)) words[k] = 0;
  for (uint k = t; k < 200; k += get_local_size(0)) bytes[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  words[(t & ~3u) * 3 + (t & 3)] = in[last + (i ^ 1)];
  words[(t & ~3u) * 3 + (t & 3) + 8] = in[last + (i | 1)];
  words[(t & ~3u) * 3 + (t & 3)] = in[(i >> 2) * 40 + (i & 1)] + 1;
  if (in[i] % 3 != 0) bytes[3 * t + 1] = in[(uchar)(i + 250) >> 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t > 1 && in[i] % 4 != 0) words[200 + (t ^ 1) * 2 - 4] = words[(t ^ 1) - 2] + bytes[(t >> 1) * 5];
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint place = (i & ~1u) * 4 + (i & 1);
  out[place] = words[t] + words[t + 64] * 3 + words[t + 128] * 5;
  out[place + 2] = words[t + 200] + words[t + 264] * 7;
  out[place + 6] = bytes[t] + bytes[t + 64] * 9 + bytes[t + 128];
}
