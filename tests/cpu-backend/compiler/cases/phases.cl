// launch: 256 1 1 / 64 1 1
// launch: 96 1 1 / 32 1 1
// never says: scattered
// A butterfly, a scan and a sorting network, whose strides are known once their loops are unrolled.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint2 pairs[2][128];
  local uint sums[128];
  local ushort keys[64];
  const uint t = get_local_id(0), size = get_local_size(0), i = get_global_id(0);
  for (uint k = t; k < 2 * size; k += size) {
    pairs[0][k] = (uint2)(in[i + k] * 3, in[i + k] >> 5);
    sums[k] = in[k];
  }
  keys[t] = in[i];
  uint side = 0;
  for (uint s = 1; s < 8; s *= 2, side ^= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint low = t & (s - 1), to = 2 * t - low;
    const uint2 a = pairs[side][t], b = pairs[side][t + size] * in[low * (4 / s)];
    pairs[side ^ 1][to] = a + b.yx;
    pairs[side ^ 1][to + s] = a - b;
    sums[to + s] += sums[2 * (t - low) + s - 1];
  }
  for (uint k = 2; k <= 4; k *= 2) {
    for (uint j = k / 2; j > 0; j /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint other = t ^ j;
      if (other > t && (keys[t] > keys[other]) == !(t & k)) {
        const ushort kept = keys[t];
        keys[t] = keys[other];
        keys[other] = kept;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint2 result = pairs[side][t] + 7 * pairs[side][t + size];
  out[i] = result.x * 5 + result.y + sums[t] * 11 + sums[t + size] + keys[t];
}
