__kernel void syrk(__global const double* a, __global double* c, double alpha, int n, int m) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if (i >= n || j > i) return;
  double sum = 0;
  for (int k = 0; k < m; k++) sum += a[i * m + k] * a[j * m + k];
  c[i * n + j] += alpha * sum;
}
