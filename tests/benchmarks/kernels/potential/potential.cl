__kernel void potential(__constant float4* atoms, int count, float spacing, float cutoff2,
                        __global float* grid) {
  const size_t ix = get_global_id(0), iy = get_global_id(1);
  const float x = spacing * ix, y = spacing * iy;
  float energy = 0.0f;
  for (int a = 0; a < count; a++) {
    const float dx = x - atoms[a].x, dy = y - atoms[a].y;
    const float r2 = dx * dx + dy * dy + atoms[a].z * atoms[a].z;
    if (r2 < cutoff2) {
      const float fade = 1.0f - r2 / cutoff2;
      energy += atoms[a].w * native_rsqrt(r2) * fade * fade;
    }
  }
  grid[iy * get_global_size(0) + ix] = energy;
}
