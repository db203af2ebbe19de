__kernel void price(int steps, __global const float4* spot, __global float4* out, __local float4* a,
                    __local float4* b) {
  const unsigned int lid = get_local_id(0), option = get_group_id(0);
  const float move = 0.3f * sqrt(1.0f / steps), growth = exp(0.02f / steps);
  const float chance = (growth - exp(-move)) / (exp(move) - exp(-move));
  const float up = chance / growth, down = (1.0f - chance) / growth;

  a[lid] = fmax(spot[option] * exp(move * (2.0f * lid - steps)) - 20.0f, 0.0f);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = steps; j > 0; j -= 2) {
    if (lid < j) b[lid] = up * a[lid + 1] + down * a[lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < j - 1) a[lid] = up * b[lid + 1] + down * b[lid];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) out[option] = a[0];
}
