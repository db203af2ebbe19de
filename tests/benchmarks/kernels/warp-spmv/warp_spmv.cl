kernel void spmv(global const float* values, global const float* x, global const int* columns,
                 global const int* starts, global float* y, int n) {
  const int teams = get_num_groups(0) * get_num_sub_groups();
  for (int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id(); row < n; row += teams) {
    float sum = 0;
    for (int j = starts[row] + get_sub_group_local_id(); j < starts[row + 1]; j += get_sub_group_size())
      sum += values[j] * x[columns[j]];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) y[row] = sum;
  }
}
