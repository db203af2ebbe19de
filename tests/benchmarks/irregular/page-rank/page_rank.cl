__kernel void sum_lengths(__global int* starts, int n) {
  for (int i = 1; i <= n; i++) starts[i] = min(starts[i] + starts[i - 1], 12 * n);
}

__kernel void pull_ranks(__global const int* starts, __global const int* sources, __global const float* weights,
                         __global const float* rank, __global float* next, int n) {
  int row = get_global_id(0);
  if (row >= n) return;
  float sum = 0;
  for (int e = starts[row]; e < starts[row + 1]; e++) sum += weights[e] * rank[sources[e]];
  next[row] = 0.15f + 0.85f * sum;
}
