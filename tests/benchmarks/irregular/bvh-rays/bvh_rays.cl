typedef struct {
  float4 low;
  float4 high;
} Box;

// Node 1 is the root, and node i has the children 2i and 2i + 1. The leaves are in Morton order.
__kernel void place_leaves(__global const float4* jitter, __global Box* nodes, int leaves) {
  int id = get_global_id(0);
  int4 cell = 0;
  for (int bit = 0; bit < 5; bit++) cell |= (((int4)(id) >> (int4)(3 * bit, 3 * bit + 1, 3 * bit + 2, 31)) & 1) << bit;
  float4 low = convert_float4(cell) + 0.5f * jitter[id];
  nodes[leaves + id].low = low;
  nodes[leaves + id].high = low + 0.5f * jitter[id].w;
}

__kernel void join_boxes(__global Box* nodes) {
  int id = get_global_size(0) + get_global_id(0);
  nodes[id].low = fmin(nodes[2 * id].low, nodes[2 * id + 1].low);
  nodes[id].high = fmax(nodes[2 * id].high, nodes[2 * id + 1].high);
}

float entry_distance(Box box, float3 origin, float3 inverse) {
  float3 a = (box.low.xyz - origin) * inverse;
  float3 b = (box.high.xyz - origin) * inverse;
  float3 enter = fmin(a, b), leave = fmax(a, b);
  float first = fmax(fmax(enter.x, enter.y), fmax(enter.z, 0.0f));
  float last = fmin(fmin(leave.x, leave.y), leave.z);
  return first <= last ? first : MAXFLOAT;
}

__kernel void cast_rays(__global const Box* nodes, __global float* depth, int side, int leaves) {
  int x = get_global_id(0), y = get_global_id(1);
  float3 origin = (float3)(15.3f, 16.9f, -9.0f);
  float3 direction = (float3)((x + 0.5f) / side - 0.5f, (y + 0.5f) / side - 0.5f, 0.75f);
  float3 inverse = 1.0f / direction;

  int stack[32];
  int top = 0;
  stack[top++] = 1;
  float nearest = 1000.0f;
  while (top > 0) {
    int near = 2 * stack[--top], far = near + 1;
    float near_t = entry_distance(nodes[near], origin, inverse);
    float far_t = entry_distance(nodes[far], origin, inverse);
    if (near >= leaves) {
      nearest = fmin(nearest, fmin(near_t, far_t));
      continue;
    }
    if (far_t < near_t) {
      float t = near_t;
      near_t = far_t;
      far_t = t;
      near++;
      far--;
    }
    if (far_t < nearest) stack[top++] = far;
    if (near_t < nearest) stack[top++] = near;
  }
  depth[y * side + x] = nearest;
}
