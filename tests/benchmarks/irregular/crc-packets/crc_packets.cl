#define SLOT 1024

__kernel void checksum(__global const int* lengths, __global const uchar* bytes, __global uint* sums) {
  __local uint table[256];
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) {
    uint entry = i;
    for (int bit = 0; bit < 8; bit++) entry = entry & 1 ? 0xedb88320 ^ (entry >> 1) : entry >> 1;
    table[i] = entry;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int id = get_global_id(0);
  __global const uchar* packet = bytes + id * SLOT;
  uint crc = ~0u;
  for (int i = 0; i < lengths[id]; i++) crc = table[(crc ^ packet[i]) & 0xff] ^ (crc >> 8);
  sums[id] = ~crc;
}
