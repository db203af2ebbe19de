// Halves a picture: each pixel becomes the mean of four.

kernel void four_reads(read_only image2d_t picture, write_only image2d_t smaller, sampler_t sampler) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = read_imagef(picture, sampler, 2 * at) + read_imagef(picture, sampler, 2 * at + (int2)(1, 0)) +
               read_imagef(picture, sampler, 2 * at + (int2)(0, 1)) + read_imagef(picture, sampler, 2 * at + 1);
  write_imagef(smaller, at, 0.25f * sum);
}

// At the corner where four pixels meet, a linear sampler gives their mean.
kernel void one_read(read_only image2d_t picture, write_only image2d_t smaller, sampler_t sampler) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(smaller, at, read_imagef(picture, sampler, convert_float2(2 * at + 1)));
}
