// c = a * b, for square matrices stored by rows, with every size left to tuning.
//
// A work-group of GROUP_X x GROUP_Y computes one tile of c. Each work-item keeps ROWS rows of it, COLUMNS vectors of
// WIDTH floats wide, in registers. The group walks along a and b in steps of DEPTH, and copies each step's part of
// either into local memory if STAGE_A or STAGE_B says so. n is a multiple of the tile's sides and of DEPTH.

#define TILE_ROWS (GROUP_Y * ROWS)
#define TILE_VECTORS (GROUP_X * COLUMNS)

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if WIDTH == 1
typedef float vector;
#else
typedef JOIN(float, WIDTH) vector;
#endif

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void gemm(global const float* restrict a,
                                                                            global const float* restrict b_floats,
                                                                            global float* restrict c_floats, int n) {
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int item = y * GROUP_X + x;
  const int pitch = n / WIDTH;
  a += get_group_id(1) * TILE_ROWS * n;
  global const vector* b = (global const vector*)b_floats + get_group_id(0) * TILE_VECTORS;
  global vector* c = (global vector*)c_floats + get_group_id(1) * TILE_ROWS * pitch + get_group_id(0) * TILE_VECTORS;

#if STAGE_A
  local float a_tile[DEPTH][TILE_ROWS + PAD];  // Turned round, so that a work-item's rows are neighbours.
#endif
#if STAGE_B
  local vector b_tile[DEPTH][TILE_VECTORS];
#endif

  vector sums[ROWS][COLUMNS];
  for (int row = 0; row < ROWS; ++row) {
    for (int column = 0; column < COLUMNS; ++column) sums[row][column] = 0;
  }

  for (int start = 0; start < n; start += DEPTH) {
#if STAGE_A
    for (int i = item; i < TILE_ROWS * DEPTH; i += GROUP_X * GROUP_Y)
      a_tile[i % DEPTH][i / DEPTH] = a[i / DEPTH * n + start + i % DEPTH];
#endif
#if STAGE_B
    for (int i = item; i < DEPTH * TILE_VECTORS; i += GROUP_X * GROUP_Y)
      b_tile[i / TILE_VECTORS][i % TILE_VECTORS] = b[(start + i / TILE_VECTORS) * pitch + i % TILE_VECTORS];
#endif
#if STAGE_A || STAGE_B
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

#pragma unroll UNROLL
    for (int k = 0; k < DEPTH; ++k) {
      vector across[COLUMNS];
#pragma unroll
      for (int column = 0; column < COLUMNS; ++column) {
#if STAGE_B
        across[column] = b_tile[k][column * GROUP_X + x];
#else
        across[column] = b[(start + k) * pitch + column * GROUP_X + x];
#endif
      }
#pragma unroll
      for (int row = 0; row < ROWS; ++row) {
#if STAGE_A
        const float down = a_tile[k][y * ROWS + row];
#else
        const float down = a[(y * ROWS + row) * n + start + k];
#endif
#pragma unroll
        for (int column = 0; column < COLUMNS; ++column) sums[row][column] += down * across[column];
      }
    }

#if STAGE_A || STAGE_B
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }

  for (int row = 0; row < ROWS; ++row) {
    for (int column = 0; column < COLUMNS; ++column)
      c[(y * ROWS + row) * pitch + column * GROUP_X + x] = sums[row][column];
  }
}
