__kernel void histogram(__global const uint* data, __global uint* bins, uint n) {
  __local uint counts[256];
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    const uint word = data[i];
    atomic_inc(&counts[word & 0xff]);
    atomic_inc(&counts[(word >> 8) & 0xff]);
    atomic_inc(&counts[(word >> 16) & 0xff]);
    atomic_inc(&counts[word >> 24]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) atomic_add(&bins[i], counts[i]);
}
