__kernel void descend(__global const int* cost, __global const int* in, __global int* out, int columns,
                      int first, int rows, __local int* previous, __local int* result) {
  const int size = get_local_size(0), tx = get_local_id(0);
  const int x = (size - 2 * rows) * get_group_id(0) - rows + tx;
  const bool valid = x >= 0 && x < columns;
  const int west = x > 0 ? tx - 1 : tx, east = x < columns - 1 ? tx + 1 : tx;
  if (valid) previous[tx] = in[x];
  barrier(CLK_LOCAL_MEM_FENCE);

  bool computed = false;
  for (int i = 0; i < rows; i++) {
    computed = valid && tx > i && tx < size - i - 1;
    if (computed)
      result[tx] = min(min(previous[west], previous[tx]), previous[east]) + cost[columns * (first + i) + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (computed) previous[tx] = result[tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (computed) out[x] = result[tx];
}
