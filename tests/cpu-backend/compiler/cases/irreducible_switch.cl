// launch: 100 1 1 / 20 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint value = in[i];
  int turns = value % 5;
  switch (value >> 29) {
    do {
      case 0: value += 7;
      case 3: value *= 5;
      case 6: value ^= value >> 3;
    } while (--turns > 0);
    break;
    default: value = i;
  }
  out[i] = value;
}
