// launch: 70 1 1 / 7 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  uint table[150];
  union { uint words[8]; uchar bytes[32]; } mixed;
  for (int k = 0; k < 150; ++k) table[k] = in[i + k] * 7 + (k ? table[k - 1] : 0);
  for (int k = 0; k < 8; ++k) mixed.words[k] = table[in[i + k] % 150];
  out[i] = mixed.bytes[in[i] % 32] + table[in[0] % 150];
}
