// launch: 96 1 1 / 32 1 1
// launch: 45 1 1 / 5 1 1
// says: vectorised
typedef struct {
  uint3 place;
  ushort kind, flags;
  uchar colour[4];
  ulong stamp;
} Record;

kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  global const Record* records = (global const Record*)(in + n) - 96;
  Record record = records[i % 3 ? i : in[i] % 96];
  record.place = record.place.zxy + record.kind;
  record.colour[1] += record.flags;
  if (i < 40 || (record.stamp & 1)) ((global Record*)out)[i] = record;
  out[i * 8 + 3] = 0;  // the padding of `place`
  vstore3(vload3(0, in + n - 3 - 3 * i), i, out + 2000);
  ((global uchar4*)out)[3000 + i] = as_uchar4(in[2 * i]).wzyx;
  ((global ulong2*)out)[1000 + i] = ((global const ulong2*)in)[i].yx;
}
