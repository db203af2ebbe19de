#define BITS 9
#define N (1 << BITS)

uint reversed(uint index) {
  uint result = 0;
  for (int bit = 0; bit < BITS; bit++) result |= ((index >> bit) & 1) << (BITS - 1 - bit);
  return result;
}

__kernel void transform(__global const float2* signal, __global const float2* twiddles, __global float2* spectrum) {
  __local float2 data[N];
  uint id = get_local_id(0), start = get_group_id(0) * N;
  data[reversed(id)] = signal[start + id];
  data[reversed(id + N / 2)] = signal[start + id + N / 2];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint span = 1; span < N; span *= 2) {
    uint k = id & (span - 1), at = 2 * (id - k) + k;
    float2 w = twiddles[k * (N / 2 / span)];
    float2 a = data[at], b = data[at + span];
    float2 turned = (float2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
    data[at] = a + turned;
    data[at + span] = a - turned;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  spectrum[start + id] = data[id];
  spectrum[start + id + N / 2] = data[id + N / 2];
}
