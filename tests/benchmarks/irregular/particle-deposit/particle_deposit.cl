void atomic_add_float(volatile __global float* address, float value) {
  union {
    uint bits;
    float number;
  } seen, wanted;
  do {
    seen.number = *address;
    wanted.number = seen.number + value;
  } while (atomic_cmpxchg((volatile __global uint*)address, seen.bits, wanted.bits) != seen.bits);
}

__kernel void deposit(__global const float4* particle, __global float* grid, int side) {
  float4 p = particle[get_global_id(0)];
  float3 position = p.xyz * (float)side;
  int3 cell = convert_int3_rtn(position);
  float3 f = position - convert_float3(cell);
  for (int dz = 0; dz < 2; dz++)
    for (int dy = 0; dy < 2; dy++)
      for (int dx = 0; dx < 2; dx++) {
        float weight = (dx ? f.x : 1 - f.x) * (dy ? f.y : 1 - f.y) * (dz ? f.z : 1 - f.z);
        int3 at = (cell + (int3)(dx, dy, dz)) % side;
        atomic_add_float(&grid[(at.z * side + at.y) * side + at.x], weight * p.w);
      }
}
