__kernel void accelerate(__global const float4* body, __global float4* acceleration, __local float4* tile,
                         int n) {
  const unsigned int lid = get_local_id(0), size = get_local_size(0);
  const float4 own = body[get_global_id(0)];
  float4 sum = (float4)(0.0f);
  for (int start = 0; start < n; start += size) {
    tile[lid] = body[start + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < size; j++) {
      const float4 r = tile[j] - own;
      const float inverse = rsqrt(r.x * r.x + r.y * r.y + r.z * r.z + 0.01f);
      sum += tile[j].w * inverse * inverse * inverse * r;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acceleration[get_global_id(0)] = sum;
}
