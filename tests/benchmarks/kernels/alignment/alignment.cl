#define BLOCK 16

__kernel void align(__global const int* similarity, __global int* score, int n, int diagonal, int penalty) {
  __local int tile[BLOCK + 1][BLOCK + 1], match[BLOCK][BLOCK];
  const int tx = get_local_id(0), pitch = n + 1;
  const int bx = max(0, diagonal - (n / BLOCK - 1)) + (int)get_group_id(0), by = diagonal - bx;
  const int corner = by * BLOCK * pitch + bx * BLOCK;

  for (int y = 0; y < BLOCK; y++) match[y][tx] = similarity[corner + (y + 1) * pitch + tx + 1];
  if (tx == 0) tile[0][0] = score[corner];
  tile[0][tx + 1] = score[corner + tx + 1];
  tile[tx + 1][0] = score[corner + (tx + 1) * pitch];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int m = 0; m < 2 * BLOCK - 1; m++) {
    if (tx <= m && m - tx < BLOCK) {
      const int x = tx + 1, y = m - tx + 1;
      tile[y][x] =
          max(tile[y - 1][x - 1] + match[y - 1][x - 1], max(tile[y][x - 1], tile[y - 1][x]) - penalty);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int y = 0; y < BLOCK; y++) score[corner + (y + 1) * pitch + tx + 1] = tile[y + 1][tx + 1];
}
