// Keeps the values below a limit, in any order.

kernel void keep_each(global const int* values, global int* kept, global int* count, int limit, int n) {
  int i = get_global_id(0);
  if (i < n && values[i] < limit) kept[atomic_inc(count)] = values[i];
}

// The work-group counts its values first, and claims room for all of them at once.
kernel void keep_together(global const int* values, global int* kept, global int* count, int limit, int n) {
  local int found, start;
  int i = get_global_id(0);
  if (get_local_id(0) == 0) found = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  bool keep = i < n && values[i] < limit;
  int place = keep ? atomic_inc(&found) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) start = atomic_add(count, found);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (keep) kept[start + place] = values[i];
}
