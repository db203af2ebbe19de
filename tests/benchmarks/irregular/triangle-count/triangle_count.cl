// Turns lengths into the rows' starts, and gaps into rising neighbours.
__kernel void sum_gaps(__global int* starts, __global int* neighbours, int n) {
  for (int v = 0; v < n; v++) {
    starts[v + 1] = min(starts[v + 1] + starts[v], 12 * n);
    int at = v;
    for (int e = starts[v]; e < starts[v + 1]; e++) neighbours[e] = at = min(at + neighbours[e], n - 1);
  }
}

__kernel void count_triangles(__global const int* starts, __global const int* neighbours, __global int* triangles) {
  int u = get_global_id(0);
  int u_end = starts[u + 1];
  int count = 0;
  for (int e = starts[u]; e < u_end; e++) {
    int v = neighbours[e];
    int i = e + 1, j = starts[v], v_end = starts[v + 1];
    while (i < u_end && j < v_end) {
      int a = neighbours[i], b = neighbours[j];
      if (a == b) count++;
      if (a <= b) i++;
      if (b <= a) j++;
    }
  }
  triangles[u] = count;
}
