#define RUN 8

kernel void sort(global const int* in, global int* out) {
  const uint place = get_sub_group_local_id() % RUN;
  int key = in[get_global_id(0)];
  for (uint size = 2; size <= RUN; size *= 2) {
    for (uint distance = size / 2; distance > 0; distance /= 2) {
      const int other = sub_group_shuffle_xor(key, distance);
      key = ((place & size) == 0) == ((place & distance) == 0) ? min(key, other) : max(key, other);
    }
  }
  out[get_global_id(0)] = key;
}
