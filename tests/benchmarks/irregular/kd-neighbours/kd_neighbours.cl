#define K 6

int along(int4 point, int axis) { return axis == 0 ? point.x : axis == 1 ? point.y : point.z; }

// Each point lies in the cell that its ancestors leave to it. Its w is the axis that it splits.
__kernel void grow_tree(__global const int4* fraction, __global int4* tree) {
  int number = get_global_id(0) + 1;
  int levels = 31 - clz(number);
  int4 low = 0, high = 16384, point;
  for (int level = 0; level <= levels; level++) {
    point = low + (high - low) * fraction[(number >> (levels - level)) - 1] / 1024;
    if (level == levels) break;
    int4 is_axis = (int4)(0, 1, 2, 3) == level % 3;
    if ((number >> (levels - level - 1)) & 1)
      low = select(low, point, is_axis);
    else
      high = select(high, point, is_axis);
  }
  tree[number - 1] = (int4)(point.xyz, levels % 3);
}

__kernel void find_neighbours(__global const int4* tree, __global const int4* query, __global int* distances,
                              int points) {
  int id = get_global_id(0);
  int4 here = query[id];
  int best[K];
  for (int i = 0; i < K; i++) best[i] = INT_MAX;

  struct {
    int node;
    int bound;
  } stack[24];
  int top = 0, node = 0;
  for (;;) {
    while (node < points) {
      int4 point = tree[node];
      int4 d = here - point;
      int squared = d.x * d.x + d.y * d.y + d.z * d.z;
      if (squared < best[K - 1]) {
        int i = K - 1;
        for (; i > 0 && best[i - 1] > squared; i--) best[i] = best[i - 1];
        best[i] = squared;
      }
      int side = along(d, point.w);
      stack[top].node = 2 * node + (side < 0 ? 2 : 1);
      stack[top++].bound = side * side;
      node = 2 * node + (side < 0 ? 1 : 2);
    }
    while (top > 0 && stack[top - 1].bound >= best[K - 1]) top--;
    if (top == 0) break;
    node = stack[--top].node;
  }
  for (int i = 0; i < K; i++) distances[id * K + i] = best[i];
}
