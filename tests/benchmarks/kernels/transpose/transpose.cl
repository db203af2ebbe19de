#define TILE 16

__kernel void transpose(__global float* out, __global const float* in, int width, int height,
                        __local float* tile) {
  unsigned int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) tile[get_local_id(1) * (TILE + 1) + get_local_id(0)] = in[y * width + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  x = get_group_id(1) * TILE + get_local_id(0);
  y = get_group_id(0) * TILE + get_local_id(1);
  if (x < height && y < width) out[y * height + x] = tile[get_local_id(0) * (TILE + 1) + get_local_id(1)];
}
