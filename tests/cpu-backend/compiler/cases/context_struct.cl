// launch: 300 1 1 / 20 1 1
// says: vectorised
// never says: scalar
// Functions that stay calls, and reach their buffers through a struct. One of them moves its pointer.
#define KEPT __attribute__((noinline))

typedef struct {
  global const uint* table;
  global uint* own;
  uint seed;
} Context;

KEPT uint sample(Context* c, uint place) {
  uint sum = c->table[7];
  for (uint i = 0; i < place % 3 + 1; ++i) sum = sum * 31 + (c->table[(place + i * c->seed) % 4096] >> (i & 7));
  c->seed = c->seed * 1664525 + rotate(sum, 9u);
  *c->own += sum;
  return sum ^ clz(sum);
}

KEPT uint advance(Context* c) {
  c->table += sample(c, c->seed) % 5;
  return c->table[0] * 3 + c->table[1] / 7 + rotate(c->table[2], c->seed) + popcount(c->table[3] ^ c->seed);
}

kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  Context c = {in, out + 2 * i, in[i]};
  uint sum = sample(&c, i);
  sum += out[2 * i];
  if (sum & 1) sum ^= sample(&c, sum) + advance(&c);
  out[2 * i + 1] = sum + advance(&c) + sample(&c, 5) + out[2 * i];
}
