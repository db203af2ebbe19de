__kernel void update_e(__global float* ex, __global float* ey, __global float* hz, int t, int n) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i < n && j < n) {
    if (i == 0)
      ey[j] = 0.1f * t;
    else
      ey[i * n + j] -= 0.5f * (hz[i * n + j] - hz[(i - 1) * n + j]);
    if (j > 0) ex[i * n + j] -= 0.5f * (hz[i * n + j] - hz[i * n + j - 1]);
  }
}

__kernel void update_h(__global float* ex, __global float* ey, __global float* hz, int n) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i < n - 1 && j < n - 1)
    hz[i * n + j] -= 0.7f * (ex[i * n + j + 1] - ex[i * n + j] + ey[(i + 1) * n + j] - ey[i * n + j]);
}
