// launch: 300 1 1 / 20 1 1
// launch: 2 1 1 / 1 1 1
// says: vectorised
// never says: scalar
#define KEPT __attribute__((noinline))

typedef struct {
  uint words[6];
  uchar tag;
} State;

KEPT void add(uint* sum, const uint* a, const uint* b) {
  ulong carry = 0;
  for (int i = 0; i < 6; ++i) {
    carry += (ulong)a[i] * 3 + b[i];
    sum[i] = carry;
    carry >>= 32;
  }
}

// With `to` and `from` the same, this reads what it has written.
KEPT void smear(uint* to, const uint* from) {
  for (int i = 1; i < 6; ++i) to[i] = rotate(from[i - 1], 5u) * 7 + (from[i] >> 3) + (from[0] ^ i);
}

KEPT void twice(uint* sum, const uint* a, bool again) {
  add(sum, a, a);
  if (again) smear(sum, a);
  for (int i = 0; i < 6; ++i) sum[i] ^= sum[i] >> 9;
}

KEPT uint spoil(State own, uint rounds) {
  for (uint i = 0; i < rounds % 5; ++i) own.words[1] = own.words[1] * own.words[2] / (own.tag + i) + own.words[0];
  ((uchar*)own.words)[5] ^= own.tag;
  return own.words[1] + own.words[3] * own.words[4] + (own.words[5] >> 2);
}

KEPT uint4 fetch(global uint* out, global const uint4* in, uint place, uint4 key) {
  if (place % 3 == 0) return key.wzyx;
  const uint4 found = in[place % 1000];
  if (found.x & 1) *out += found.y * key.x + (found.z ^ key.w) % 77 + clz(found.w);
  return found * key + (found >> 3) + (key ^ found.yzwx);
}

kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  State s[2] = {{.tag = in[i]}, {.tag = 3}};
  for (int k = 0; k < 6; ++k) s[0].words[k] = in[6 * i + k], s[1].words[k] = in[k];
  add(s[0].words, s[0].words, s[1].words);
  smear(s[1].words, s[0].words);
  for (uint k = 0; k < in[i] % 4; ++k) {
    add(s[k % 2].words, s[0].words, s[1].words);
    smear(s[0].words, s[0].words);
    twice(s[1].words, s[0].words, in[i + k] & 4);
  }
  twice(s[0].words, s[0].words, true);
  uint4 v = fetch(out + 16 * i + 15, (global const uint4*)in, spoil(s[0], in[i]), vload4(0, s[1].words));
  if (v.x & 2) v += fetch(out + 16 * i + 14, (global const uint4*)in, spoil(s[1], n), v);
  vstore4(v, 4 * i, out);
  for (int k = 0; k < 6; ++k) out[16 * i + 4 + k] = s[0].words[k] + s[1].words[k];
}
