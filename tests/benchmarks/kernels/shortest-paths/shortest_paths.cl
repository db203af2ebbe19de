__kernel void relax(__global uint* distance, __global uint* via, const uint n, const uint k) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  uint through = distance[y * n + k] + distance[k * n + x];
  if (through < distance[y * n + x]) {
    distance[y * n + x] = through;
    via[y * n + x] = k;
  }
}
