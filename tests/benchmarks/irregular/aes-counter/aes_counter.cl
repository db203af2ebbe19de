uchar times_two(uchar a) { return (a << 1) ^ (a & 0x80 ? 0x1b : 0); }

__kernel void make_sbox(__global uchar* sbox) {
  uchar inverse = 0;
  for (int candidate = 1; candidate < 256; candidate++) {
    uchar product = 0, a = get_global_id(0);
    for (int bits = candidate; bits; bits >>= 1, a = times_two(a))
      if (bits & 1) product ^= a;
    if (product == 1) inverse = candidate;
  }
  uchar mixed = 0x63;
  for (uchar i = 0; i < 5; i++) mixed ^= rotate(inverse, i);
  sbox[get_global_id(0)] = mixed;
}

void add_key(uchar* state, __constant uchar* key) {
  for (int i = 0; i < 16; i++) state[i] ^= key[i];
}

void substitute_and_shift(uchar* state, __constant uchar* sbox) {
  for (int row = 0; row < 4; row++) {
    uchar old[4];
    for (int c = 0; c < 4; c++) old[c] = state[4 * c + row];
    for (int c = 0; c < 4; c++) state[4 * c + row] = sbox[old[(c + row) % 4]];
  }
}

void mix_columns(uchar* state) {
  for (int c = 0; c < 4; c++) {
    uchar* column = state + 4 * c;
    uchar first = column[0], all_four = column[0] ^ column[1] ^ column[2] ^ column[3];
    column[0] ^= all_four ^ times_two(column[0] ^ column[1]);
    column[1] ^= all_four ^ times_two(column[1] ^ column[2]);
    column[2] ^= all_four ^ times_two(column[2] ^ column[3]);
    column[3] ^= all_four ^ times_two(column[3] ^ first);
  }
}

__kernel void encrypt(__constant uchar* sbox, __constant uchar* round_keys, __global uchar* text) {
  uint block = get_global_id(0);
  uchar state[16];
  for (int i = 0; i < 16; i++) state[i] = i < 12 ? 0xa0 + i : block >> (8 * (15 - i));

  add_key(state, round_keys);
  for (int pass = 1; pass <= 10; pass++) {
    substitute_and_shift(state, sbox);
    if (pass < 10) mix_columns(state);
    add_key(state, round_keys + 16 * pass);
  }
  for (int i = 0; i < 16; i++) text[16 * block + i] ^= state[i];
}
