typedef struct {
  uint state[4];
  uint block[16];
  uint length;
  __constant uint* sines;
} Hash;

#define F(b, c, d) bitselect(d, c, b)
#define G(b, c, d) bitselect(c, b, d)
#define H(b, c, d) (b ^ c ^ d)
#define I(b, c, d) (c ^ (b | ~d))
#define STEP(f, a, b, c, d, i, stride, first, shift) \
  a = b + rotate(a + f(b, c, d) + h->block[(stride * (i) + first) & 15] + h->sines[i], (uint)shift);
#define FOUR(f, i, stride, first, s0, s1, s2, s3) \
  STEP(f, a, b, c, d, i, stride, first, s0)       \
  STEP(f, d, a, b, c, i + 1, stride, first, s1)   \
  STEP(f, c, d, a, b, i + 2, stride, first, s2)   \
  STEP(f, b, c, d, a, i + 3, stride, first, s3)
#define ROUND(f, i, stride, first, s0, s1, s2, s3) \
  FOUR(f, i, stride, first, s0, s1, s2, s3)        \
  FOUR(f, i + 4, stride, first, s0, s1, s2, s3)    \
  FOUR(f, i + 8, stride, first, s0, s1, s2, s3)    \
  FOUR(f, i + 12, stride, first, s0, s1, s2, s3)

void compress(Hash* h) {
  uint a = h->state[0], b = h->state[1], c = h->state[2], d = h->state[3];
  ROUND(F, 0, 1, 0, 7, 12, 17, 22)
  ROUND(G, 16, 5, 1, 5, 9, 14, 20)
  ROUND(H, 32, 3, 5, 4, 11, 16, 23)
  ROUND(I, 48, 7, 0, 6, 10, 15, 21)
  h->state[0] += a;
  h->state[1] += b;
  h->state[2] += c;
  h->state[3] += d;
  for (int i = 0; i < 16; i++) h->block[i] = 0;
}

void start(Hash* h, __constant uint* sines) {
  *h = (Hash){{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}, {0}, 0, sines};
}

void update(Hash* h, const uchar* bytes, int count) {
  for (int i = 0; i < count; i++) {
    h->block[h->length / 4 % 16] |= (uint)bytes[i] << (h->length % 4 * 8);
    if (++h->length % 64 == 0) compress(h);
  }
}

void finish(Hash* h, uchar* digest) {
  h->block[h->length / 4 % 16] |= 0x80u << (h->length % 4 * 8);
  if (h->length % 64 >= 56) compress(h);
  h->block[14] = 8 * h->length;
  compress(h);
  for (int i = 0; i < 16; i++) digest[i] = h->state[i / 4] >> (i % 4 * 8);
}

__kernel void stretch(__constant uint* sines, __global const uchar* letters, __global const int* lengths,
                      __constant uchar* salt, __global uint* hashes, int rounds) {
  int id = get_global_id(0), length = lengths[id];
  uchar password[32], own_salt[8], digest[16];
  for (int i = 0; i < length; i++) password[i] = letters[32 * id + i];
  for (int i = 0; i < 8; i++) own_salt[i] = salt[i];

  Hash h;
  start(&h, sines);
  update(&h, password, length);
  update(&h, own_salt, 8);
  update(&h, password, length);
  finish(&h, digest);

  start(&h, sines);
  update(&h, password, length);
  update(&h, own_salt, 8);
  for (int left = length; left > 0; left -= 16) update(&h, digest, min(left, 16));
  for (int bits = length; bits; bits >>= 1) update(&h, bits & 1 ? digest : password, 1);
  finish(&h, digest);

  for (int r = 0; r < rounds; r++) {
    start(&h, sines);
    if (r & 1)
      update(&h, password, length);
    else
      update(&h, digest, 16);
    if (r % 3) update(&h, own_salt, 8);
    if (r % 7) update(&h, password, length);
    if (r & 1)
      update(&h, digest, 16);
    else
      update(&h, password, length);
    finish(&h, digest);
  }
  for (int i = 0; i < 4; i++) hashes[4 * id + i] = h.state[i];
}
