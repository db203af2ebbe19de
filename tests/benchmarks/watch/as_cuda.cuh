// As much of OpenCL C as kernels.cl uses, in CUDA. `global` cannot be a macro, since `__global__` expands to that
// word, so gpu.py takes it out of the text.
#pragma once

using uint = unsigned;
using uchar = unsigned char;

template <class Triple>
__device__ inline size_t along(const Triple& value, int dimension) {
  return dimension == 0 ? value.x : value.y;
}

#define kernel extern "C" __global__
#define local __shared__
#define constant __constant__
#define FUNCTION __device__ inline
#define get_local_id(d) along(threadIdx, d)
#define get_local_size(d) along(blockDim, d)
#define get_group_id(d) along(blockIdx, d)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (along(gridDim, d) * get_local_size(d))
#define barrier(flags) __syncthreads()
#define atomic_add atomicAdd
