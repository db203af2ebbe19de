kernel void keep(global const int* in, global int* out, volatile global int* count, int threshold) {
  const int value = in[get_global_id(0)];
  const uint4 kept = sub_group_ballot(value > threshold);
  const int total = sub_group_ballot_bit_count(kept);
  int start = 0;
  if (get_sub_group_local_id() == 0 && total > 0) start = atomic_add(count, total);
  const int place = sub_group_broadcast(start, 0) + sub_group_ballot_exclusive_scan(kept);
  if (value > threshold) out[place] = value;
}
