// Running totals in three launches: within each work-group, over the work-groups' totals, and both together.

// The sum of `value` over this work-item and those before it in the work-group.
uint group_scan(uint value, local uint* scratch) {
  int lane = get_local_id(0);
  for (int apart = 1; apart < get_local_size(0); apart *= 2) {
    scratch[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane >= apart) value += scratch[lane - apart];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return value;
}

kernel void scan_groups(global const uint* values, global uint* sums, global uint* totals, int n, local uint* scratch) {
  int i = get_global_id(0);
  uint sum = group_scan(i < n ? values[i] : 0, scratch);
  if (i < n) sums[i] = sum;
  if (get_local_id(0) == get_local_size(0) - 1) totals[get_group_id(0)] = sum;
}

// One work-group turns each total into the sum of those before it.
kernel void scan_totals(global uint* totals, int groups, local uint* scratch) {
  int share = (groups + get_local_size(0) - 1) / get_local_size(0);
  int start = get_local_id(0) * share;
  int end = min(start + share, groups);
  uint own = 0;
  for (int i = start; i < end; ++i) own += totals[i];
  uint before = group_scan(own, scratch) - own;
  for (int i = start; i < end; ++i) {
    uint total = totals[i];
    totals[i] = before;
    before += total;
  }
}

kernel void add_totals(global uint* sums, global const uint* totals, int n) {
  int i = get_global_id(0);
  if (i < n) sums[i] += totals[get_group_id(0)];
}
