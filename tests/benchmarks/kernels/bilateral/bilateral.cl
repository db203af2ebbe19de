__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void bilateral(__read_only image2d_t in, __write_only image2d_t out, int radius) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float4 centre = read_imagef(in, nearest, at);
  float4 sum = 0.0f;
  float total = 0.0f;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      const float4 pixel = read_imagef(in, nearest, at + (int2)(dx, dy));
      const float3 change = pixel.xyz - centre.xyz;
      const float weight = exp(-0.1f * (dx * dx + dy * dy) - 4.0f * dot(change, change));
      sum += weight * pixel;
      total += weight;
    }
  }
  write_imagef(out, at, sum / total);
}
