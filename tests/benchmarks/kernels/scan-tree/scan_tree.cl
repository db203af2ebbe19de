__kernel void scan(__global const uint* in, __global uint* out, __local uint* block, const uint size) {
  const int lid = get_local_id(0), gid = get_global_id(0);
  block[2 * lid] = in[2 * gid];
  block[2 * lid + 1] = in[2 * gid + 1];

  int offset = 1;
  for (int active = size >> 1; active > 0; active >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) block[offset * (2 * lid + 2) - 1] += block[offset * (2 * lid + 1) - 1];
    offset *= 2;
  }
  if (lid == 0) block[size - 1] = 0;
  for (int active = 1; active < size; active *= 2) {
    offset >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < active) {
      const int left = offset * (2 * lid + 1) - 1, right = offset * (2 * lid + 2) - 1;
      const uint t = block[left];
      block[left] = block[right];
      block[right] += t;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[2 * gid] = block[2 * lid];
  out[2 * gid + 1] = block[2 * lid + 1];
}
