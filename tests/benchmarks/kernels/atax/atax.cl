__kernel void by_rows(__global float* a, __global float* x, __global float* t, int n) {
  int i = get_global_id(0);
  if (i < n)
    for (int j = 0; j < n; j++) t[i] += a[i * n + j] * x[j];
}

__kernel void by_columns(__global float* a, __global float* t, __global float* y, int n) {
  int j = get_global_id(0);
  if (j < n)
    for (int i = 0; i < n; i++) y[j] += a[i * n + j] * t[i];
}
