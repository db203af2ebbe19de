typedef struct {
  int first;
  int count;
} Node;

__kernel void expand(__global const Node* nodes, __global const int* edges, __global char* frontier,
                     __global char* reached, __global const char* visited, __global int* level, int n) {
  int id = get_global_id(0);
  if (id < n && frontier[id]) {
    frontier[id] = false;
    for (int e = nodes[id].first; e < nodes[id].first + nodes[id].count; e++) {
      int other = edges[e];
      if (!visited[other]) {
        level[other] = level[id] + 1;
        reached[other] = true;
      }
    }
  }
}

__kernel void advance(__global char* frontier, __global char* reached, __global char* visited, int n) {
  int id = get_global_id(0);
  if (id < n && reached[id]) {
    frontier[id] = true;
    visited[id] = true;
    reached[id] = false;
  }
}
