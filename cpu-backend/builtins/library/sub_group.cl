// The sub-group functions that pass nothing between work-items. No sub-group has more than 64.

#include "prelude.h"

BUILTIN PURE size_t get_local_size(uint), get_enqueued_local_size(uint);
BUILTIN PURE uint get_max_sub_group_size(), get_sub_group_id(), get_sub_group_local_id();

HELPER uint group_size() {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

HELPER uint sub_groups_for(uint items) {
  return (items + get_max_sub_group_size() - 1) / get_max_sub_group_size();
}

BUILTIN uint get_num_sub_groups() {
  return sub_groups_for(group_size());
}

BUILTIN uint get_enqueued_num_sub_groups() {
  return sub_groups_for(get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2));
}

BUILTIN uint get_sub_group_size() {
  const uint whole = get_max_sub_group_size();
  const uint rest = group_size() % whole;
  return ((rest != 0) & (get_sub_group_id() == group_size() / whole)) ? rest : whole;
}

HELPER ulong all_lanes() {
  return ~0UL >> (64 - get_max_sub_group_size());
}

HELPER ulong lanes_below() {
  return (1UL << get_sub_group_local_id()) - 1;
}

HELPER ulong lanes_up_to() {
  return lanes_below() << 1 | 1;
}

HELPER uint4 as_ballot(ulong bits) {
  return (uint4)((uint)bits, (uint)(bits >> 32), 0, 0);
}

HELPER ulong bits_of(uint4 ballot) {
  return ((ulong)ballot.y << 32 | ballot.x) & all_lanes();
}

BUILTIN uint4 get_sub_group_eq_mask() {
  return as_ballot(lanes_below() + 1);
}

BUILTIN uint4 get_sub_group_ge_mask() {
  return as_ballot(all_lanes() & ~lanes_below());
}

BUILTIN uint4 get_sub_group_gt_mask() {
  return as_ballot(all_lanes() & ~lanes_up_to());
}

BUILTIN uint4 get_sub_group_le_mask() {
  return as_ballot(lanes_up_to());
}

BUILTIN uint4 get_sub_group_lt_mask() {
  return as_ballot(lanes_below());
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
  const uint low = index & 32 ? ballot.y : ballot.x;
  const uint high = index & 32 ? ballot.w : ballot.z;
  return (index & 64 ? high : low) >> index & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot) {
  return sub_group_ballot_bit_extract(ballot, get_sub_group_local_id());
}

// Counted in words, which is half the work in a vector when the upper one is known to be empty.
HELPER uint count_bits(ulong bits) {
  return __builtin_popcount((uint)bits) + __builtin_popcount((uint)(bits >> 32));
}

BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) {
  return count_bits(bits_of(ballot));
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return count_bits(bits_of(ballot) & lanes_up_to());
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return count_bits(bits_of(ballot) & lanes_below());
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) {
  return __builtin_ctzg(bits_of(ballot), -1);
}

BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) {
  return 63 - __builtin_clzg(bits_of(ballot), 64);
}
