// launch: 256 1 1 / 32 1 1
// launch: 96 1 1 / 24 1 1
// never says: 19 gather
// never says: 19 scatter
// The matrix is transposed, and is also reached as one long row, and from beyond both ends of its rows.
kernel void test(global uint* out, global const uint* in, int n) {
  local uint cells[32 * 13];
  const int me = get_local_id(0), size = get_local_size(0);
  for (int i = me; i < 13 * size; i += size) cells[i] = in[get_group_id(0) * 512 + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  local uint* row = cells + 13 * me;
  const int reach = in[get_group_id(0)] % 13;
  uint sum = cells[in[me] % (13 * size)] + ((local uchar*)row)[4 * reach + 1];
  if (me > 0) sum ^= row[-1 - reach];
  if (me + 1 < size) sum += row[13 + reach];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int pass = 0; pass <= reach; ++pass)
    for (int i = pass; i < 12; ++i)
      row[i] = row[i] * 3 + row[i + 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = sum + row[reach] + cells[me];
}
