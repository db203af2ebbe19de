// Reads eight numbers, applies ROUNDS multiply-adds to each, and writes them back.
kernel void intensity(global const float8* in, global float8* out, float a, float b) {
  int i = get_global_id(0);
  float8 value = in[i];
#pragma unroll 16
  for (int k = 0; k < ROUNDS; ++k) value = value * a + b;
  out[i] = value;
}
