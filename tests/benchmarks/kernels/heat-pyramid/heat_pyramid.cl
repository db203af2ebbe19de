#define BLOCK 16
#define WITHIN(x, low, high) ((x) >= (low) && (x) <= (high))

__kernel void heat(int steps, __global float* power, __global float* in, __global float* out, int n) {
  __local float now[BLOCK][BLOCK], next[BLOCK][BLOCK], source[BLOCK][BLOCK];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = (BLOCK - 2 * steps) * get_group_id(0) - steps,
      top = (BLOCK - 2 * steps) * get_group_id(1) - steps;
  int x = left + tx, y = top + ty;
  bool inside = WITHIN(x, 0, n - 1) && WITHIN(y, 0, n - 1);
  if (inside) {
    now[ty][tx] = in[y * n + x];
    source[ty][tx] = power[y * n + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int west = x > 0 ? tx - 1 : tx, east = x < n - 1 ? tx + 1 : tx;
  int north = y > 0 ? ty - 1 : ty, south = y < n - 1 ? ty + 1 : ty;
  bool computed = false;
  for (int i = 0; i < steps; i++) {
    computed = inside && WITHIN(tx, i + 1, BLOCK - i - 2) && WITHIN(ty, i + 1, BLOCK - i - 2);
    if (computed) {
      float t = now[ty][tx];
      next[ty][tx] = t + 0.1f * (source[ty][tx] + (now[south][tx] + now[north][tx] - 2.0f * t) * 0.9f +
                                 (now[ty][east] + now[ty][west] - 2.0f * t) * 1.1f + (80.0f - t) * 0.01f);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == steps - 1) break;
    if (computed) now[ty][tx] = next[ty][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (computed) out[y * n + x] = next[ty][tx];
}
