// Kernels that compile both as OpenCL C and, after as_cuda.cuh, as CUDA. The comment before each gives its launch.
// NAME_slow and NAME_cured are a pair, and "slow" marks the lines that the cure changes.
// `a` and `out` hold n * n floats. No address depends on them, so both languages make the same accesses.

#define ARGUMENTS global const float* a, global float* out, int n
#ifndef FUNCTION
#define FUNCTION
#endif

FUNCTION uint mix_bits(uint x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  return x ^ (x >> 16);
}

// global n, n; local 32, 8
kernel void scale_slow(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1);
  out[x * n + y] = 2 * a[x * n + y];  // slow
}

// global n, n; local 32, 8
kernel void scale_cured(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * n + x] = 2 * a[y * n + x];
}

// global n, n; local 32, 8
kernel void transpose_slow(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1);
  float value = a[y * n + x];
  out[x * n + y] = value;  // slow
}

// global n, n / 4; local 32, 8
kernel void transpose_cured(ARGUMENTS) {
  local float tile[32][33];
  int x = get_local_id(0), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (int y = get_local_id(1); y < 32; y += 8) tile[y][x] = a[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < 32; y += 8) out[(left + y) * n + top + x] = tile[x][y];
}

// global n, n / 4; local 32, 8
kernel void tile_slow(ARGUMENTS) {
  local float tile[32][32];
  int x = get_local_id(0), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (int y = get_local_id(1); y < 32; y += 8) tile[x][y] = a[(top + y) * n + left + x];  // slow
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < 32; y += 8) out[(left + y) * n + top + x] = tile[y][x];
}

// global n, n / 4; local 32, 8
kernel void tile_cured(ARGUMENTS) {
  local float tile[32][33];
  int x = get_local_id(0), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (int y = get_local_id(1); y < 32; y += 8) tile[x][y] = a[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int y = get_local_id(1); y < 32; y += 8) out[(left + y) * n + top + x] = tile[y][x];
}

// global n * n / 64; local 256
kernel void rows_slow(ARGUMENTS) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 64; ++k) sum += a[row * 64 + k];  // slow
  out[row] = sum;
}

// global n * n / 64; local 256
kernel void rows_cured(ARGUMENTS) {
  int row = get_global_id(0), rows = get_global_size(0);
  float sum = 0;
  for (int k = 0; k < 64; ++k) sum += a[k * rows + row];
  out[row] = sum;
}

// global n * n / 16; local 256
kernel void chunks_slow(ARGUMENTS) {
  int first = get_global_id(0) * 16;
  for (int i = first; i < first + 16; ++i) out[i] = a[i] + 1;  // slow
}

// global n * n / 16; local 256
kernel void chunks_cured(ARGUMENTS) {
  int step = get_global_size(0);
  for (int i = get_global_id(0); i < n * n; i += step) out[i] = a[i] + 1;
}

// global n * n / 8; local 256
kernel void field_slow(ARGUMENTS) {
  int i = get_global_id(0);
  float mass = a[8 * i + 3];  // slow
  out[i] = mass * mass;
}

// global n * n / 8; local 256
kernel void field_cured(ARGUMENTS) {
  int i = get_global_id(0);
  float mass = a[3 * get_global_size(0) + i];
  out[i] = mass * mass;
}

// global n * n / 4; local 256
kernel void parity_slow(ARGUMENTS) {
  int i = get_global_id(0);
  float x = a[i];
  if (i & 1) {  // slow
    for (int k = 0; k < n / 32; ++k) x = x * 0.99f + 0.5f;
  } else {
    for (int k = 0; k < n / 32; ++k) x = x * x * 0.01f;
  }
  out[i] = x;
}

// global n * n / 4; local 256
kernel void parity_cured(ARGUMENTS) {
  int i = get_global_id(0);
  float x = a[i];
  if (i & 32) {
    for (int k = 0; k < n / 32; ++k) x = x * 0.99f + 0.5f;
  } else {
    for (int k = 0; k < n / 32; ++k) x = x * x * 0.01f;
  }
  out[i] = x;
}

// global n * n / 4; local 256
kernel void turns_slow(ARGUMENTS) {
  int i = get_global_id(0);
  float x = a[i];
  int turns = i % 16 == 0 ? 400 : 8;
  for (int k = 0; k < turns; ++k) x = x * 0.99f + 0.5f;  // slow
  out[i] = x;
}

// global n * n / 4; local 256
kernel void turns_cured(ARGUMENTS) {
  int i = get_global_id(0);
  float x = a[i];
  int turns = i / 256 % 16 == 0 ? 400 : 8;
  for (int k = 0; k < turns; ++k) x = x * 0.99f + 0.5f;
  out[i] = x;
}

// global n * n; local 256
kernel void total_slow(ARGUMENTS) {
  int amount = (int)(100 * a[get_global_id(0)]);
  atomic_add((global int*)out, amount);  // slow
}

// global n * n; local 256
kernel void total_cured(ARGUMENTS) {
  local int sums[32];
  int lane = get_local_id(0);
  if (lane < 32) sums[lane] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&sums[lane % 32], (int)(100 * a[get_global_id(0)]));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < 32) atomic_add((global int*)out, sums[lane]);
}

// global n * n / 16; local 256
kernel void histogram_slow(ARGUMENTS) {
  for (int i = get_global_id(0); i < n * n; i += get_global_size(0))
    atomic_add((global int*)out + mix_bits(i) % 64, (int)a[i]);  // slow
}

// global n * n / 16; local 256
kernel void histogram_cured(ARGUMENTS) {
  local int bins[64];
  int lane = get_local_id(0);
  if (lane < 64) bins[lane] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n * n; i += get_global_size(0)) atomic_add(&bins[mix_bits(i) % 64], (int)a[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < 64) atomic_add((global int*)out + lane, bins[lane]);
}

constant float weights[32] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4, 3, 3, 8, 3, 2, 7, 9, 5};

// global n * n / 4; local 256
kernel void table_slow(ARGUMENTS) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += weights[(i + 5 * k) % 32];  // slow
  out[i] = sum;
}

// global n * n / 4; local 256
kernel void table_cured(ARGUMENTS) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += a[(i + 5 * k) % 32];
  out[i] = sum;
}

// global n * n / 4; local 256
kernel void literals_slow(ARGUMENTS) {
  int i = get_global_id(0);
  float x = a[i];
  for (int k = 0; k < 32; ++k) x = 0.3 * x * x + 0.1 * x + 0.2;  // slow
  out[i] = x;
}

// global n * n / 4; local 256
kernel void literals_cured(ARGUMENTS) {
  int i = get_global_id(0);
  float x = a[i];
  for (int k = 0; k < 32; ++k) x = 0.3f * x * x + 0.1f * x + 0.2f;
  out[i] = x;
}

// global n * n / 4; local 256
kernel void modulo_slow(ARGUMENTS) {
  uint i = get_global_id(0), x = i;
  for (int k = 0; k < 32; ++k) x = (x * x + i) % (uint)(n << (k & 3));  // slow
  out[i] = x;
}

// global n * n / 4; local 256
kernel void modulo_cured(ARGUMENTS) {
  uint i = get_global_id(0), x = i;
  for (int k = 0; k < 32; ++k) x = (x * x + i) & ((n << (k & 3)) - 1);
  out[i] = x;
}

// global n * n / 4; local 8
kernel void groups_slow(ARGUMENTS) {
  out[get_global_id(0)] = 3 * a[get_global_id(0)];  // slow
}

// global n * n / 4; local 256
kernel void groups_cured(ARGUMENTS) {
  out[get_global_id(0)] = 3 * a[get_global_id(0)];
}

// global n * n; local 256
kernel void tree_slow(ARGUMENTS) {
  local float sums[256];
  int lane = get_local_id(0), size = get_local_size(0);
  sums[lane] = a[get_global_id(0)];
  for (int step = 1; step < size; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane % (2 * step) == 0) sums[lane] += sums[lane + step];  // slow
  }
  if (lane == 0) out[get_group_id(0)] = sums[0];
}

// global n * n; local 256
kernel void tree_cured(ARGUMENTS) {
  local float sums[256];
  int lane = get_local_id(0), size = get_local_size(0);
  sums[lane] = a[get_global_id(0)];
  for (int step = size / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) sums[lane] += sums[lane + step];
  }
  if (lane == 0) out[get_group_id(0)] = sums[0];
}

// global n * n / 4; local 256
kernel void window_slow(ARGUMENTS) {
  int i = get_global_id(0);
  float recent[16];
  for (int k = 0; k < 16; ++k) recent[k] = a[i] + k;
  for (int k = 0; k < n / 64; ++k) recent[(i + k) & 15] += recent[(i + k + 5) & 15];  // slow
  out[i] = recent[0] + recent[9];
}

// global n * n / 4; local 256
kernel void window_cured(ARGUMENTS) {
  int i = get_global_id(0);
  float recent[16];
  for (int k = 0; k < 16; ++k) recent[k] = a[i] + k;
  for (int round = 0; round < n / 1024; ++round)
    for (int k = 0; k < 16; ++k) recent[k] += recent[(k + 5) & 15];
  out[i] = recent[0] + recent[9];
}

// global n * n / 16; local 128
kernel void counters_slow(ARGUMENTS) {
  local float own[128 * 16];
  int lane = get_local_id(0), i = get_global_id(0);
  for (int k = 0; k < 16; ++k) own[k * 128 + lane] = k;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < n / 32; ++k) own[lane * 16 + (k * 7 & 15)] += k;  // slow
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = own[lane];
}

// global n * n / 16; local 128
kernel void counters_cured(ARGUMENTS) {
  local float own[128 * 16];
  int lane = get_local_id(0), i = get_global_id(0);
  for (int k = 0; k < 16; ++k) own[k * 128 + lane] = k;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < n / 32; ++k) own[(k * 7 & 15) * 128 + lane] += k;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = own[lane];
}

// global n / 4, n / 4; local 16, 16
kernel void product_slow(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), m = n / 4;
  float sum = 0;
  for (int k = 0; k < m; ++k) {
    float left = a[y * m + k];
    float right = a[m * m + x * m + k];  // slow
    sum += left * right;
  }
  out[y * m + x] = sum;
}

// global n / 4, n / 4; local 16, 16
kernel void product_cured(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), m = n / 4;
  float sum = 0;
  for (int k = 0; k < m; ++k) sum += a[y * m + k] * a[m * m + k * m + x];
  out[y * m + x] = sum;
}

// global n, n; local 16, 16
kernel void stencil_slow(ARGUMENTS) {
  int y = get_global_id(0), x = get_global_id(1), i = y * n + x;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  out[i] = a[i - n] + a[i - 1] - 4 * a[i] + a[i + 1] + a[i + n];  // slow
}

// global n, n; local 16, 16
kernel void stencil_cured(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  out[i] = a[i - n] + a[i - 1] - 4 * a[i] + a[i + 1] + a[i + n];
}

// global n * n / 16; local 256
kernel void update_slow(ARGUMENTS) {
  int i = get_global_id(0);
  for (int k = 0; k < n / 16; ++k) out[i] += a[k] * i;  // slow
}

// global n * n / 16; local 256
kernel void update_cured(ARGUMENTS) {
  int i = get_global_id(0);
  float sum = out[i];
  for (int k = 0; k < n / 16; ++k) sum += a[k] * i;
  out[i] = sum;
}

// global n * n; local 256
kernel void pairs_slow(ARGUMENTS) {
  local float sums[256];
  int lane = get_local_id(0);
  sums[lane] = a[get_global_id(0)];
  for (int step = 1; step < 256; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (2 * step * lane < 256) sums[2 * step * lane] += sums[2 * step * lane + step];  // slow
  }
  if (lane == 0) out[get_group_id(0)] = sums[0];
}

// global n * n; local 256
kernel void pairs_cured(ARGUMENTS) {
  local float sums[256];
  int lane = get_local_id(0);
  sums[lane] = a[get_global_id(0)];
  for (int step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) sums[lane] += sums[lane + step];
  }
  if (lane == 0) out[get_group_id(0)] = sums[0];
}

// The rest are for the counts alone.

// global n * n / 4; local 128
kernel void copy_float4(ARGUMENTS) {
  ((global float4*)out)[get_global_id(0)] = ((global const float4*)a)[get_global_id(0)];
}

// global n * n / 2; local 96
kernel void reverse_float2(ARGUMENTS) {
  int i = get_global_id(0), count = n * n / 2;
  if (i < count) ((global float2*)out)[i] = ((global const float2*)a)[count - 1 - i];
}

// global n * n; local 256
kernel void rgb_to_grey(ARGUMENTS) {
  global const uchar* rgb = (global const uchar*)a + 3 * get_global_id(0);
  ((global uchar*)out)[get_global_id(0)] = (rgb[0] + 2 * rgb[1] + rgb[2]) / 4;
}

// global n * n; local 256
kernel void gather(ARGUMENTS) {
  out[get_global_id(0)] = a[mix_bits(get_global_id(0)) & (n * n - 1)];
}

// global n * n; local 256
kernel void filter(ARGUMENTS) {
  int i = get_global_id(0);
  if (mix_bits(i) % 16 == 0) out[i] = a[i];
}

// global n, n; local 4, 4
kernel void downsample(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1);
  if (2 * x < n && 2 * y < n) out[y * n + x] = a[2 * y * n + 2 * x] + a[(2 * y + 1) * n + 2 * x + 1];
}

// global n * n / 16; local 64
kernel void ragged_rows(ARGUMENTS) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < 8; ++k)
    if (mix_bits(row + k) & 1) sum += a[row * 16 + k];
  out[row] = sum;
}

// global n / 4, n / 4; local 16, 16
kernel void tiled_product(ARGUMENTS) {
  local float left[16][16];
  local float right[16][16];
  int x = get_local_id(0), y = get_local_id(1), m = n / 4;
  float sum = 0;
  for (int start = 0; start < m; start += 16) {
    left[y][x] = a[get_global_id(1) * m + start + x];
    right[y][x] = a[m * m + (start + y) * m + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(1) * m + get_global_id(0)] = sum;
}

// global n * n / 2; local 128
kernel void shared_doubles(ARGUMENTS) {
  local double values[256];
  int lane = get_local_id(0);
  values[2 * lane] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = values[2 * (127 - lane)];
}

// global n * n / 4; local 128
kernel void shared_float4(ARGUMENTS) {
  local float4 values[128];
  int lane = get_local_id(0);
  values[lane] = ((global const float4*)a)[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  ((global float4*)out)[get_global_id(0)] = values[(lane + 40) % 128];
}

// global n * n; local 256
kernel void shared_gather(ARGUMENTS) {
  local float values[256];
  values[get_local_id(0)] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = values[mix_bits(get_global_id(0)) % 256];
}

// global n * n; local 256
kernel void scan(ARGUMENTS) {
  local float sums[256];
  int lane = get_local_id(0), size = get_local_size(0);
  float own = sums[lane] = a[get_global_id(0)];
  for (int step = 1; step < size; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane >= step) own += sums[lane - step];
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[lane] = own;
  }
  out[get_global_id(0)] = own;
}
