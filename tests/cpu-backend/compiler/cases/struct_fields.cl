// launch: 600 1 1 / 60 1 1
// Members beside an array with a variable index, and an index that runs from one member into the next.
typedef struct {
  uint state[2];
  uchar buffer[16];
  uint length;
  global const uint* table;
} Hash;

typedef struct {
  uint before, low[2], high[2], after;
} Halves;

kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0);
  Hash hash = {{i, 7}, {0}, in[i], in + 100};
  Halves halves = {1, {2, 3}, {4, 5}, 6};
  for (uint turn = 0; turn < (in[i + 600] & 31); turn++) {
    hash.buffer[hash.length++ % 16] += hash.state[0];
    hash.state[0] = hash.state[1] * hash.table[turn] + hash.buffer[hash.state[1] >> 28];
    hash.state[1] += hash.state[0] ^ halves.high[1];
    ((uint*)&halves + 1)[hash.state[1] >> 30] += halves.before++;
  }
  out[i] = hash.state[0] + hash.length + halves.low[0] + halves.high[0] * halves.after;
}
