// Transposes a square matrix.

kernel void transpose_naive(global const float* in, global float* out, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

// Turns each tile round in local memory, so that both the reads and the writes run along rows.
kernel void transpose_tiled(global const float* in, global float* out, int n) {
  local float tile[TILE][TILE + 1];  // The spare column spreads a column over a GPU's memory banks.
  int x = get_local_id(0);
  int y = get_local_id(1);
  int left = get_group_id(0) * TILE;
  int top = get_group_id(1) * TILE;
  if (left + x < n && top + y < n) tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (top + x < n && left + y < n) out[(left + y) * n + top + x] = tile[x][y];
}
