__kernel void multipliers(__global float* m, __global float* a, int n, int t) {
  int i = get_global_id(0);
  if (i < n - 1 - t) m[i + t + 1] = a[n * (i + t + 1) + t] / a[n * t + t];
}

__kernel void eliminate(__global float* m, __global float* a, __global float* b, int n, int t) {
  int row = get_global_id(0);
  int column = get_global_id(1);
  if (row < n - 1 - t && column < n - t) {
    a[n * (row + 1 + t) + column + t] -= m[row + 1 + t] * a[n * t + column + t];
    if (column == 0) b[row + 1 + t] -= m[row + 1 + t] * b[t];
  }
}
