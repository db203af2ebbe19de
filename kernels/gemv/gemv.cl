// y = matrix * x, for a matrix stored by rows.

// The obvious way: one work-item for each row.
kernel void gemv_rows(global const float* matrix, global const float* x, global float* y, int columns) {
  global const float* row = matrix + get_global_id(0) * columns;
  float sum = 0;
  for (int k = 0; k < columns; ++k) sum += row[k] * x[k];
  y[get_global_id(0)] = sum;
}

// Written for a CPU: each work-item streams along its row with wide vectors.
kernel void gemv_vectors(global const float* matrix, global const float* x, global float* y, int columns) {
  global const float* row = matrix + get_global_id(0) * columns;
  float16 sums = 0;
  for (int k = 0; k < columns / 16; ++k) sums += vload16(k, row) * vload16(k, x);
  float8 eight = sums.lo + sums.hi;
  float sum = dot(eight.lo + eight.hi, (float4)1);
  for (int k = columns / 16 * 16; k < columns; ++k) sum += row[k] * x[k];
  y[get_global_id(0)] = sum;
}

// Written for a GPU: a work-group shares a row, so that neighbouring work-items read neighbouring numbers.
kernel void gemv_groups(global const float* matrix, global const float* x, global float* y, int columns, local float* sums) {
  global const float* row = matrix + get_group_id(0) * columns;
  int lane = get_local_id(0);
  float sum = 0;
  for (int k = lane; k < columns; k += get_local_size(0)) sum += row[k] * x[k];
  sums[lane] = sum;
  for (int apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < apart) sums[lane] += sums[lane + apart];
  }
  if (lane == 0) y[get_group_id(0)] = sums[0];
}
