// Counts how often each byte occurs.

kernel void count_global(global const uchar* bytes, global uint* bins, int n) {
  int i = get_global_id(0);
  if (i < n) atomic_inc(&bins[bytes[i]]);
}

// Each work-group counts a block in local memory, and adds its counts to the total once.
kernel void count_local(global const uchar* bytes, global uint* bins, int n, int block) {
  local uint own[256];
  int lane = get_local_id(0);
  int size = get_local_size(0);
  for (int bin = lane; bin < 256; bin += size) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int start = get_group_id(0) * block;
  for (int i = start + lane; i < min(start + block, n); i += size) atomic_inc(&own[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = lane; bin < 256; bin += size) atomic_add(&bins[bin], own[bin]);
}
