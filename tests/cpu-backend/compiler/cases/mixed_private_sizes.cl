// launch: 192 1 1 / 64 1 1
// launch: 70 1 1 / 7 1 1
// says: vectorised
// Private memory that is accessed by bytes, words and longs, aligned or not, at shared indices and at each lane's own.
typedef struct {
  uint key;
  uchar4 colour;
} Entry;

kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0), count = in[0] % 8 + 70;
  union {
    uint words[80];
    uchar bytes[320];
    ulong longs[40];
  } mixed;
  Entry entries[80];
  for (int k = 0; k < count; ++k) {
    mixed.words[k] = in[i + k] * 3 + (k ? mixed.words[k - 1] : 0);
    entries[k] = (Entry){mixed.words[k] >> 3, as_uchar4(mixed.words[k]) + (uchar4)(1, 2, 3, 4)};
  }
  for (int k = 0; k < count; k += 9) {
    if (in[i + k] & 2) mixed.bytes[3 * k + 1] ^= entries[in[i + k] % count].colour.z;
    mixed.words[k] += entries[k].key + entries[k].colour.w;
  }
  mixed.longs[in[i] % 30] *= 0x100000003;
  vstore4(vload4(0, mixed.bytes + in[i + 1] % 200), 0, mixed.bytes + count);
  uint sum = 0;
  for (int k = 0; k < count; ++k) sum = sum * 31 + mixed.words[k];
  out[i] = sum;
}
