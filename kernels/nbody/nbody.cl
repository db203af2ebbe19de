// The gravitational acceleration of every body by all the others, divided by n.
// A body is (x, y, z, mass).

#define SOFTENING 0.01f  // Added to the squared distance, so that close bodies pull finitely.

float3 pull(float3 position, float4 other) {
  float3 d = other.xyz - position;
  float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + SOFTENING);
  return d * (other.w * inverse * inverse * inverse);
}

kernel void nbody_plain(global const float4* body, global float4* accel, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float3 position = body[i].xyz;
  float3 sum = 0;
  for (int j = 0; j < n; ++j) sum += pull(position, body[j]);
  accel[i] = (float4)(sum / n, 0);
}

// The work-group loads the bodies into local memory, one tile at a time.
kernel void nbody_tiled(global const float4* body, global float4* accel, int n, local float4* tile) {
  int i = get_global_id(0);
  int lane = get_local_id(0);
  int size = get_local_size(0);
  float3 position = body[min(i, n - 1)].xyz;
  float3 sum = 0;
  for (int start = 0; start < n; start += size) {
    tile[lane] = start + lane < n ? body[start + lane] : (float4)0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < size; ++j) sum += pull(position, tile[j]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) accel[i] = (float4)(sum / n, 0);
}
