// launch: 200 1 1 / 20 1 1
// launch: 2 1 1 / 1 1 1
// says: vectorised
// never says: scalar
// A tree of calls that index private arrays, keep pointers to them, ask for ids and count by atomics.
#define KEPT __attribute__((noinline))

typedef struct {
  uchar bytes[19];
  ushort count;
  ulong longs[3];
  uint* words;
  global const uint* table;
} State;

KEPT uint* leaf(State* s, uint* spare, State copy, global uint* calls) {
  uint own[8];
  for (int i = 0; i < 8; ++i) own[i] = s->words[(i + s->count) % 6] * 3 + i;
  for (uint i = 0; i < own[0] % 3; ++i) s->bytes[own[i + 1] % 19] += own[s->bytes[i] % 8] >> 3;
  copy.bytes[own[2] % 19] = get_global_id(0);
  s->longs[own[3] % 3] = s->longs[own[4] % 3] * 0x100000001b3 + copy.bytes[own[5] % 19] + s->table[own[6] % 999];
  spare[++s->count % 4] ^= s->longs[1] >> 20;
  atomic_inc(calls + (get_local_id(0) & 3));
  return own[7] & 4 ? spare : s->words + 1;
}

#define LEVEL(name, inner)                                                                   \
  KEPT uint* name(State* s, uint* spare, State copy, global uint* calls) {                    \
    uint mine[5] = {spare[1], s->count, 2, 3, 4};                                             \
    uint* found = inner(s, mine, copy, calls);                                                \
    if (found[0] % 3 == 0) found = inner(s, found, *s, calls);                                \
    if (found[1] % 5 == 0) inner(s, spare, copy, calls)[2] += 1;                              \
    if (found[2] % 7 == 0) inner(&copy, s->words, *s, calls);                                 \
    spare[found[3] % 4] += mine[s->count % 5] + copy.count;                                   \
    return spare;                                                                             \
  }
LEVEL(twig, leaf)
LEVEL(branch, twig)
LEVEL(bough, branch)
LEVEL(trunk, bough)

kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint words[6], spare[4] = {1, 2, 3, 4}, apart[5] = {0};
  State s = {.words = words, .table = in};
  for (int k = 0; k < 6; ++k) words[k] = in[6 * i + k];
  apart[in[i] % 5] = trunk(&s, spare, s, out + n - 4)[1];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (i & 1) leaf(&s, spare, s, out + n - 4);
  for (int k = 0; k < 19; ++k) out[32 * i + k] = s.bytes[k] + s.longs[k % 3] + words[k % 6] + spare[k % 4] + apart[k % 5];
}
