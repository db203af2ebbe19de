__kernel void keep(__global const int* in, __global int* out, volatile __global int* count, int threshold) {
  const int value = in[get_global_id(0)];
  if (value > threshold) out[atomic_inc(count)] = value;
}
