#define SIDE 16

__kernel void forward(__global const float* input, __global const float* weights, __global float* partial,
                      __local float* node, __local float* product) {
  int by = get_group_id(1), tx = get_local_id(0), ty = get_local_id(1);
  if (tx == 0) node[ty] = input[SIDE * by + ty];
  barrier(CLK_LOCAL_MEM_FENCE);
  product[ty * SIDE + tx] = weights[(SIDE * by + ty) * SIDE + tx] * node[ty];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = 2; span <= SIDE; span *= 2) {
    if (ty % span == 0) product[ty * SIDE + tx] += product[(ty + span / 2) * SIDE + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tx == 0) partial[by * SIDE + ty] = 1.0f / (1.0f + exp(-product[ty]));
}
