__kernel void match(__global const uchar* frame, __global const uchar* reference, __global ushort* sums,
                    int width) {
  const int shift = get_local_id(0), dx = shift % 16, dy = shift / 16;
  const int corner = get_group_id(1) * 8 * width + get_group_id(0) * 8;
  uint sum = 0;
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++)
      sum += abs_diff(frame[corner + y * width + x], reference[corner + (y + dy) * width + x + dx]);
  sums[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
