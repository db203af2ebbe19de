__kernel void count_matches(__global const char* text, uint n, __constant char* pattern, uint size,
                            __global uint* count) {
  const uint start = get_global_id(0);
  if (start + size > n) return;
  for (uint i = 0; i < size; i++)
    if (text[start + i] != pattern[i]) return;
  atomic_inc(count);
}
