// Vectors of pointers that stem from one scalar address, which is also accessed.
// launch: 256 1 1 / 64 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const size_t i = get_global_id(0);
  global const uint* own = in + i;
  global const uint* row = in + in[0] % 64;
  global const uint* picked = row + *own % 256;
  global const uint* other = in + *row % 3 * i;
  out[i] = (own < picked) + 2 * (picked == other) + 4 * (picked - own) + 4096 * (other - picked);
}
