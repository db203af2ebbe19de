// launch: 512 1 1 / 64 1 1
// launch: 96 1 1 / 48 1 1
// never says: store to scattered
// Butterflies of every span, and rows of a tile that are shorter than a vector.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint2 pairs[256];
  local uint words[256];
  const uint id = get_local_id(0), start = get_group_id(0) * 256;
  for (uint i = id; i < 256; i += get_local_size(0)) {
    pairs[i] = (uint2)(in[start + i], in[start + i + 4096]);
    words[i] = in[start + i + 8192];
  }
  for (uint span = 1; span <= 32; span *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint k = id & (span - 1), at = 2 * (id - k) + k;
    const uint2 a = pairs[at], b = pairs[at + span];
    const uint word = words[at] * in[id / span];
    pairs[at] = a + b.yx * word;
    pairs[at + span] = a - b;
    words[at + span] ^= word;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint cell = id / 4 * 9 + id % 4;
  out[start + cell] = pairs[cell].x + pairs[id ^ 4].y + words[id / 4] + words[id ^ 8];
}
