// launch: 24 12 4 / 12 3 2
// launch: 32 16 1 / 16 8 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  local uint exchange[128];
  const int x = get_local_id(0), y = get_local_id(1);
  const int id = (get_local_id(2) * get_local_size(1) + y) * get_local_size(0) + x;
  const int place = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
  global const uint* walker = in + x + 3 * y;
  uint by_row = in[y], by_column = in[x + 50], own = in[place];
  uint history[4] = {1, 2, 3, 4};
  for (int turn = 0; turn < in[0] % 3 + 4; ++turn) {
    const bool odd = own & 1;
    exchange[id] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    by_row = by_row * 3 + turn;
    by_column ^= by_column << 2;
    own += exchange[id ^ 1] + by_row + by_column + *walker + odd;
    history[own % 4] += turn;
    walker += 5;
    if (turn != 2) barrier(CLK_LOCAL_MEM_FENCE);
    else barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  }
  out[place] = own + history[by_row % 4];
}
