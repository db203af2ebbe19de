#define ROWS 4

kernel void gemm(global const float* a, global const float* b, global float* c, int n) {
  const int column = get_global_id(0), top = get_global_id(1) * ROWS, lanes = get_max_sub_group_size();
  float sums[ROWS] = {0};
  for (int start = 0; start < n; start += lanes) {
    float pieces[ROWS];
    for (int r = 0; r < ROWS; ++r) pieces[r] = a[(top + r) * n + start + get_sub_group_local_id()];
    for (int k = 0; k < lanes; ++k) {
      const float right = b[(start + k) * n + column];
      for (int r = 0; r < ROWS; ++r) sums[r] += sub_group_broadcast(pieces[r], k) * right;
    }
  }
  for (int r = 0; r < ROWS; ++r) c[(top + r) * n + column] = sums[r];
}
