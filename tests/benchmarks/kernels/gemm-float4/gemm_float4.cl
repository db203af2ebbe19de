__kernel void gemm(__global const float4* a, __global const float4* b, __global float4* c, uint n) {
  const uint x = get_global_id(0), y = get_global_id(1) * 4, pitch = n / 4;
  float4 sum[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  for (uint k = 0; k < n; k += 4) {
    const float4 b0 = b[k * pitch + x], b1 = b[(k + 1) * pitch + x];
    const float4 b2 = b[(k + 2) * pitch + x], b3 = b[(k + 3) * pitch + x];
    for (uint i = 0; i < 4; i++) {
      const float4 row = a[(y + i) * pitch + k / 4];
      sum[i] += row.x * b0 + row.y * b1 + row.z * b2 + row.w * b3;
    }
  }
  for (uint i = 0; i < 4; i++) c[(y + i) * pitch + x] = sum[i];
}
