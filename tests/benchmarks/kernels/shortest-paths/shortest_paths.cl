__kernel void relax(__global uint* cost, __global uint* via, const uint n, const uint k) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  uint through = cost[y * n + k] + cost[k * n + x];
  if (through < cost[y * n + x]) {
    cost[y * n + x] = through;
    via[y * n + x] = k;
  }
}
