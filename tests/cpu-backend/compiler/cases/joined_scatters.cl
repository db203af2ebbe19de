// launch: 1000 1 1 / 50 1 1
// says: store to scattered
// Stores under one mask, to a stack of records and to a buffer. A later one may overwrite an earlier one.
typedef struct {
  uint first, second;
  ushort third;
} Frame;

kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0);
  Frame stack[9] = {{1, 2, 3}};
  global uint* own = out + 16 * i;
  uint top = 0;
  for (uint turn = 0; turn < 8; turn++) {
    const uint x = in[turn * 1000 + i];
    if (x & 1) {
      const Frame below = stack[top++];
      stack[top] = (Frame){below.second + x, below.first ^ x, below.third * 3};
    }
    if (x & 2) own[x >> 28] = stack[top].first;
    if (x & 4) {
      own[x >> 8 & 3] = x;
      own[x >> 12 & 3] = stack[x % (top + 1)].second;
      own[x >> 16 & 3] = turn + stack[top].third;
    }
  }
}
