// Each kernel runs as 256 work-items in groups of 64. `x` has 256 floats from 1 to 2, and `y` 256 ints of 0.
// A comment at a line's end names the kind of finding that lies there. All other lines must have none.

#define ARGUMENTS global float* x, global int* y
#define I get_global_id(0)
#define L get_local_id(0)

constant int primes[4] = {2, 3, 5, 7};
constant int* constant tables[2] = {primes, primes + 2};

typedef struct {
  char tag;
  int counts[4];
  float weight;
} Record;

kernel void read_past_end(ARGUMENTS) {
  y[I] = x[I + 1];  // out-of-bounds
}

kernel void write_before_start(ARGUMENTS) {
  y[(int)I - 1] = 1;  // out-of-bounds
}

kernel void far_away(ARGUMENTS) {
  if (I == 100) y[(uint)(y[I] - 1)] = 1;  // out-of-bounds
}

kernel void null_pointer(ARGUMENTS) {
  global int* target = I == 9 ? 0 : y + I;
  *target = 1;  // out-of-bounds
}

kernel void vector_over_the_end(ARGUMENTS) {
  y[I] = dot(vload4(0, x + I), 1);  // out-of-bounds
}

kernel void atomic_past_end(ARGUMENTS) {
  atomic_inc(y + 2 * I);  // out-of-bounds
}

kernel void local_past_end(ARGUMENTS) {
  local int tile[64];
  tile[L + 1] = 1;  // out-of-bounds
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = tile[1];
}

kernel void private_past_end(ARGUMENTS) {
  int own[4] = {1, 2, 3, 4};
  y[I] = own[I % 5];  // out-of-bounds
}

kernel void constant_past_end(ARGUMENTS) {
  y[I] = primes[I % 5];  // out-of-bounds
}

kernel void member_past_end(ARGUMENTS) {
  Record record = {0};
  record.counts[I % 5] = 1;  // out-of-bounds
  y[I] = record.counts[0];
}

kernel void row_past_end(ARGUMENTS) {
  local int grid[9][8];
  grid[L / 8][L % 8 + 1] = 1;  // out-of-bounds
}

kernel void copy_past_end(ARGUMENTS) {
  local float tile[64];
  event_t done = async_work_group_copy(tile, x + 64 * get_group_id(0) + 1, 64, 0);  // out-of-bounds
  wait_group_events(1, &done);
  y[I] = tile[0];
}

int neighbour(global const float* values, int i) {
  return values[i + 1];  // out-of-bounds
}

kernel void past_end_in_a_function(ARGUMENTS) {
  y[I] = neighbour(x, I);
}

kernel void misaligned_vector(ARGUMENTS) {
  y[I] = length(*(global float4*)(x + 2));  // misaligned
}

kernel void lost_update(ARGUMENTS) {
  y[0] += I;  // race
}

kernel void missing_barrier(ARGUMENTS) {
  local float tile[64];
  tile[L] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[L] = x[I];
  y[I] = tile[63 - L];  // race
}

kernel void overwritten_too_soon(ARGUMENTS) {
  local float tile[64];
  for (int round = 0; round < 2; ++round) {
    tile[L] = x[I] + round;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[I] += tile[63 - L];  // race
  }
}

kernel void across_groups(ARGUMENTS) {
  x[I] = I;
  barrier(CLK_GLOBAL_MEM_FENCE);
  y[I] = x[(I + 64) % 256];  // race
}

kernel void two_middle_groups(ARGUMENTS) {
  if (I == 70 || I == 140) y[5] = I;  // race
}

kernel void wrong_fence(ARGUMENTS) {
  x[I] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = x[I ^ 1];  // race
}

kernel void write_after_own_read(ARGUMENTS) {
  float first = x[64 * get_group_id(0)];  // race
  barrier(CLK_LOCAL_MEM_FENCE);
  if (L == 0) x[I] = first + 1;
}

kernel void atomic_against_plain(ARGUMENTS) {
  if (I == 0) y[0] = 5;
  if (I == 200) atomic_inc(y);  // race
}

kernel void one_byte_shared(ARGUMENTS) {
  ((global uchar*)y)[I / 2] = I;  // race
}

kernel void unset_variable(ARGUMENTS) {
  int sum;
  for (int k = 0; k < 3; ++k) sum += k;
  y[I] = sum;  // unwritten
}

kernel void set_on_one_path(ARGUMENTS) {
  int sign;
  if (I != 77) sign = 1;
  if (sign > 0) y[I] = 1;  // unwritten
}

kernel void unset_element(ARGUMENTS) {
  int own[2];
  own[0] = 1;
  y[I] = own[I & 1];  // unwritten
}

kernel void unset_lane(ARGUMENTS) {
  int2 pair;
  pair.x = 1;
  y[I] = pair.y;  // unwritten
}

kernel void unset_local(ARGUMENTS) {
  local float tile[65];
  tile[L] = x[I];
  barrier(CLK_LOCAL_MEM_FENCE);
  float next = tile[L + 1];  // unwritten
  x[I] = sqrt(next) + 1;
}

kernel void bins_not_cleared(ARGUMENTS) {
  local int bins[4];
  atomic_inc(bins + L % 4);  // unwritten
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = bins[0];
}

kernel void barrier_in_a_branch(ARGUMENTS) {
  if (L < 3) barrier(CLK_LOCAL_MEM_FENCE);  // divergent-barrier
}

kernel void two_barriers(ARGUMENTS) {
  if (L < 32) {
    barrier(CLK_LOCAL_MEM_FENCE);  // divergent-barrier
  } else {
    y[I] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void uneven_loop(ARGUMENTS) {
  for (int k = L; k < 100; k += 64) barrier(CLK_LOCAL_MEM_FENCE);  // divergent-barrier
}

kernel void root_of_a_negative(ARGUMENTS) {
  float root = sqrt(x[I] - 3);  // nan
  x[I] = 2 * root;
}

kernel void unused_lanes_past_end(ARGUMENTS) {
  y[I] = vload4(0, x + 253).x;  // out-of-bounds
}

kernel void misaligned_for_one_lane(ARGUMENTS) {
  float4 whole = *(global float4*)(x + 1);  // misaligned
  y[I] = whole.y;
}

typedef struct {
  float at[3];
  float mass;
} Body;

kernel void first_member_past_end(ARGUMENTS) {
  y[I] = ((global Body*)x)[I / 4].at[I % 4];  // out-of-bounds
}

kernel void counted_while_cleared(ARGUMENTS) {
  local int count;
  if (L == 0) count = 0;
  atomic_inc(&count);  // race
}

kernel void count_read_too_soon(ARGUMENTS) {
  int slot = atomic_inc(y);
  x[I] = slot == y[0];  // race
}

kernel void copied_out_too_soon(ARGUMENTS) {
  local float tile[64];
  tile[L] = I;
  event_t done = async_work_group_copy(x + I - L, tile, 64, 0);  // race
  wait_group_events(1, &done);
}

kernel void copy_not_awaited(ARGUMENTS) {
  local float tile[64];
  async_work_group_copy(tile, x, 64, 0);  // divergent-barrier
}

kernel void copy_by_one(ARGUMENTS) {
  local float tile[64];
  event_t done = 0;
  if (L == 0) done = async_work_group_copy(tile, x, 64, 0);  // divergent-barrier
  wait_group_events(1, &done);
}

kernel void copy_from_own_place(ARGUMENTS) {
  local float tile[64];
  event_t done = async_work_group_copy(tile, x + L, 64, 0);  // divergent-barrier
  wait_group_events(1, &done);
}

kernel void different_flags(ARGUMENTS) {
  barrier(L == 0 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);  // divergent-barrier
}

int odd_only(int i) {
  if (i % 2 == 1) return i;
}

kernel void missing_return(ARGUMENTS) {
  y[I] = odd_only(I);  // unwritten
}

kernel void chosen_by_garbage(ARGUMENTS) {
  float limit, chosen = 0;
  if (limit > 1) chosen = x[I];
  x[I] = chosen;  // unwritten
}

// These have no fault, though each comes near one.

kernel void one_flag_for_all(ARGUMENTS) {
  if (x[I] > 1) y[0] = 1;
}

kernel void neighbouring_bytes(ARGUMENTS) {
  ((global uchar*)y)[I] = I;
}

kernel void lanes_of_one_vector(ARGUMENTS) {
  global float4* points = (global float4*)x;
  if (I < 64) points[I].w = points[63 - I].x + points[63 - I].y;
}

kernel void garbage_is_dropped(ARGUMENTS) {
  local float tile[65];
  tile[L] = x[I];
  barrier(CLK_LOCAL_MEM_FENCE);
  float next = exp(tile[L + 1]);
  x[I] = select(next, 0.0f, L == 63);
}

kernel void garbage_chooses_what_is_dropped(ARGUMENTS) {
  local float tile[64];
  if (I < 250) tile[L] = x[I];
  float largest = 0;
  for (int k = 1; k < 4; ++k)
    if (tile[L] > k || tile[L] < -k) largest = tile[L];
  if (I < 250) x[I] = largest;
}

kernel void garbage_is_masked(ARGUMENTS) {
  local int tile[64];
  if (I < 250) tile[L] = y[I];
  if ((I < 250) & (tile[L] == 0)) y[I] = 1;
}

kernel void looks_before_an_atomic(ARGUMENTS) {
  if ((int)I > y[0]) atomic_max(y, I);
}

kernel void last_to_count_resets(ARGUMENTS) {
  if (atomic_inc(y) == 255) y[0] = 0;
}

kernel void copies_in_and_out(ARGUMENTS) {
  local float tile[64];
  event_t done = async_work_group_copy(tile, x + I - L, 64, 0);
  wait_group_events(1, &done);
  tile[L] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  done = async_work_group_copy(x + I - L, tile, 64, 0);
  wait_group_events(1, &done);
}

kernel void nan_is_dropped(ARGUMENTS) {
  float root = sqrt(x[I] - 1.5f);
  x[I] = isnan(root) ? 0 : root;
}

kernel void padded_struct(ARGUMENTS) {
  Record record;
  record.tag = 1;
  for (int k = 0; k < 4; ++k) record.counts[k] = k;
  record.weight = 2;
  if (I < 32) ((global Record*)y)[I] = record;
}

kernel void pointers_in_a_table(ARGUMENTS) {
  y[I] = tables[I & 1][1];
}

kernel void float_sum_by_exchange(ARGUMENTS) {
  int seen = y[0], expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(y, expected, as_int(as_float(expected) + x[I]));
  } while (seen != expected);
}

kernel void under_a_lock(ARGUMENTS) {
  for (bool done = false; !done;) {
    if (atomic_xchg(y, 1) != 0) continue;
    x[0] += 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(y, 0);
    done = true;
  }
}

kernel void last_group_sums(ARGUMENTS) {
  if (L != 0) return;
  x[get_group_id(0)] = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(y) == get_num_groups(0) - 1) x[100] = x[0] + x[1] + x[2] + x[3];
}

kernel void waits_for_a_later_item(ARGUMENTS) {
  global int* flag = y + get_group_id(0);
  if (L == 63) atomic_xchg(flag, 1);
  if (L == 0)
    while (atomic_add(flag, 0) == 0) continue;
}

kernel void divides_by_zero(ARGUMENTS) {
  y[I] = 7 / y[I];
}
