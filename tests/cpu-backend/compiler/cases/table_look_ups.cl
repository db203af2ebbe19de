// launch: 640 1 1 / 64 1 1
// says: vectorised
constant uchar primes[11] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
constant float halves[16] = {0.5f, 1.5f, 2.5f, 3.5f, 4.5f, 5.5f, 6.5f, 7.5f, 8.5f, 9.5f, 1, 2, 3, 4, 5, 6};

kernel void test(global uint* out, global const uint* in, int n) {
  local ushort shared[256];
  for (int k = get_local_id(0); k < 256; k += 64) shared[k] = in[k] >> 7;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int i = get_global_id(0);
  const uint x = in[i];
  uint sum = primes[x % 11] + as_uint(halves[x >> 28]) + shared[x >> 8 & 255] + in[x & 255];
  sum += ((global const uchar*)in + 3)[x >> 5 & 127] + 3 * ((global const uchar*)in + 9)[x >> 13 & 255];
  if (x & 1) sum += ((global const uchar*)(in + n) - 200)[(x >> 3 & 255) * 3 >> (in[1] % 2 + 2)];
  // The index could reach beyond the buffer's end, but does not.
  if (x & 64) sum ^= (in + n - 8)[in[i + 1] >> 29 & (in[0] | 7) & 31];
  out[i] = sum + (in + n - 4)[(x & 31) >> (in[1] % 2 + 3)];
}
