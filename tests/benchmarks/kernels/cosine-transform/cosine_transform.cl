__kernel void dct(__global float* out, __global const float* in, __constant float* basis,
                  __local float* half_way, const uint width) {
  const uint i = get_local_id(0), j = get_local_id(1);
  const uint corner = get_group_id(1) * 8 * width + get_group_id(0) * 8;
  float sum = 0.0f;
  for (uint k = 0; k < 8; k++) sum += basis[j * 8 + k] * in[corner + k * width + i];
  half_way[j * 8 + i] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0.0f;
  for (uint k = 0; k < 8; k++) sum += half_way[j * 8 + k] * basis[i * 8 + k];
  out[get_global_id(1) * width + get_global_id(0)] = sum;
}
