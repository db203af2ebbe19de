// launch: 2048 1 1 / 64 1 1
// launch: 1500 1 1 / 1 1 1
// says: take turns at this loop's iterations
// A loop over the grid with uneven loops inside, whose iterations depend on each other through memory.
kernel void test(global uint* out, global const uint* in, int n) {
  uint total = 0;
  for (int i = get_global_id(0); i < 20000; i += get_global_size(0)) {
    uint sum = i >= get_global_size(0) ? out[i - get_global_size(0)] : 1;
    for (uint k = 0; k < in[i] % 5; ++k) sum = sum * 3 + in[i + 7 * k];
    if (sum % 97 == 0) break;
    total += out[i] = sum;
  }
  out[20000 + get_global_id(0)] = total;
}
