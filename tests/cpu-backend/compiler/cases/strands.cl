// launch: 1000 1 1 / 50 1 1
// launch: 7 5 3 / 7 5 1
// launch: 3 1 1 / 1 1 1
// Work-items come to the inner loop several times or never, leave it in three ways, and have an array each.
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0) + get_global_size(0) * (get_global_id(1) + 5 * get_global_id(2));
  uint seen[4] = {i, 1, 2, 3}, sum = in[i];
  for (uint visit = 0; visit < in[i + 1000] % 4; visit++) {
    uint at = in[i + 2000 + visit];
    for (uint step = 0; step < in[i + 4000] % 23; step++) {
      at = in[at % n];
      seen[at >> 30] += step;
      if (at % 11 == 0) break;
      if (at % 97 == 0) {
        out[i] = sum;
        return;
      }
    }
    sum = sum * 31 + at + seen[visit];
  }
  out[i] = sum + seen[sum % 4];
}
