// y = matrix * x, for a sparse matrix in compressed rows: row i is entries starts[i] to starts[i + 1].
kernel void spmv(global const int* starts, global const int* columns, global const float* entries,
                 global const float* x, global float* y, int n) {
  int row = get_global_id(0);
  if (row >= n) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += entries[k] * x[columns[k]];
  y[row] = sum;
}
