__kernel void search(__global const int* table, int size, __global const int* keys, __global int* found) {
  const size_t id = get_global_id(0);
  const int key = keys[id];
  int low = 0, high = size - 1;
  found[id] = -1;
  while (low <= high) {
    const int middle = low + (high - low) / 2;
    if (table[middle] == key) {
      found[id] = middle;
      return;
    }
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle - 1;
  }
}
