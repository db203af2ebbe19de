__kernel void sobel(__global const uchar4* in, __global uchar4* out) {
  const uint x = get_global_id(0), y = get_global_id(1);
  const uint width = get_global_size(0), height = get_global_size(1);
  if (x >= 1 && x < width - 1 && y >= 1 && y < height - 1) {
    const int c = x + y * width;
    const float4 nw = convert_float4(in[c - 1 - width]), n = convert_float4(in[c - width]);
    const float4 ne = convert_float4(in[c + 1 - width]), w = convert_float4(in[c - 1]);
    const float4 e = convert_float4(in[c + 1]), sw = convert_float4(in[c - 1 + width]);
    const float4 s = convert_float4(in[c + width]), se = convert_float4(in[c + 1 + width]);
    const float4 gx = nw + 2.0f * n + ne - sw - 2.0f * s - se, gy = nw - ne + 2.0f * (w - e) + sw - se;
    // The offset keeps every result away from the boundary between two integers.
    out[c] = convert_uchar4_sat(hypot(gx, gy) * 0.5f + 2e-4f);
  }
}
