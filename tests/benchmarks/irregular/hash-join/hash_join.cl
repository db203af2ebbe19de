#define NAME 24

ulong fingerprint(__global const uchar* name, int length) {
  ulong h = 0xcbf29ce484222325UL;
  for (int i = 0; i < length; i++) h = (h ^ name[i]) * 0x100000001b3UL;
  return h | 1;
}

uint find_slot(__global const ulong* table, ulong key, uint slots) {
  uint slot = ((key * 0x9e3779b97f4a7c15UL) >> 40) & (slots - 1);
  while (table[slot] != 0 && table[slot] != key) slot = (slot + 1) & (slots - 1);
  return slot;
}

__kernel void fill_table(__global const uchar* letters, __global const uchar* lengths, __global ulong* table,
                         __global int* rows, int names, uint slots) {
  for (int row = 0; row < names; row += 3) {
    ulong key = fingerprint(letters + row * NAME, lengths[row]);
    uint slot = find_slot(table, key, slots);
    table[slot] = key;
    rows[slot] = row;
  }
}

__kernel void probe(__global const uchar* letters, __global const uchar* lengths, __global const ulong* table,
                    __global const int* rows, __global int* found, uint slots) {
  int id = get_global_id(0);
  uint slot = find_slot(table, fingerprint(letters + id * NAME, lengths[id]), slots);
  found[id] = table[slot] ? rows[slot] : -1;
}
