void add_component(__global float* address, float value) {
  int expected, seen = as_int(*address);
  do {
    expected = seen;
    seen = atomic_cmpxchg((volatile __global int*)address, expected, as_int(as_float(expected) + value));
  } while (seen != expected);
}

void add_force(__global float* force, int atom, float3 f) {
  add_component(force + 3 * atom, f.x);
  add_component(force + 3 * atom + 1, f.y);
  add_component(force + 3 * atom + 2, f.z);
}

// The energy is harmonic in the angle's cosine. `shape` holds the resting cosine and the stiffness.
__kernel void bend(__global const float4* position, __global const int4* members, __global const float2* shape,
                   __global float* force) {
  int id = get_global_id(0);
  int4 atom = members[id];
  float3 a = position[atom.x].xyz - position[atom.y].xyz;
  float3 b = position[atom.z].xyz - position[atom.y].xyz;
  float inverse_a = rsqrt(dot(a, a)), inverse_b = rsqrt(dot(b, b));
  float cosine = dot(a, b) * inverse_a * inverse_b;
  float slope = -(1.0f + shape[id].y) * (cosine - shape[id].x);
  float3 on_first = slope * inverse_a * (b * inverse_b - a * (cosine * inverse_a));
  float3 on_last = slope * inverse_b * (a * inverse_a - b * (cosine * inverse_b));
  add_force(force, atom.x, on_first);
  add_force(force, atom.z, on_last);
  add_force(force, atom.y, -on_first - on_last);
}
