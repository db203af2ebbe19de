// One pass of a bitonic sorting network: orders the pairs that lie `apart` from each other, in runs of `run`
// keys that go up and down in turn.
kernel void order_pairs(global uint* keys, uint run, uint apart) {
  uint pair = get_global_id(0);
  uint low = 2 * pair - (pair & (apart - 1));
  uint a = keys[low];
  uint b = keys[low + apart];
  bool up = (low & run) == 0;
  keys[low] = up ? min(a, b) : max(a, b);
  keys[low + apart] = up ? max(a, b) : min(a, b);
}
