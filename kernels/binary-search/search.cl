// Prepares the table: the multiples of three.
kernel void fill_table(global int* table) {
  table[get_global_id(0)] = 3 * get_global_id(0);
}

// For each key, the place of the first entry that is not below it.
kernel void search(global const int* table, global const int* keys, global int* places, int size) {
  int key = keys[get_global_id(0)];
  int low = 0;
  int high = size;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (table[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[get_global_id(0)] = low;
}
