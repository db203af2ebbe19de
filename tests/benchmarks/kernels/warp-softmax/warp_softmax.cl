#define WIDTH 128

kernel void softmax(global const float* in, global float* out, int n) {
  const int lane = get_sub_group_local_id(), lanes = get_sub_group_size();
  const int teams = get_num_groups(0) * get_num_sub_groups();
  for (int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id(); row < n; row += teams) {
    global const float* x = in + row * WIDTH;
    float top = -INFINITY, sum = 0;
    for (int i = lane; i < WIDTH; i += lanes) top = fmax(top, x[i]);
    top = sub_group_reduce_max(top);
    for (int i = lane; i < WIDTH; i += lanes) sum += exp(x[i] - top);
    sum = sub_group_reduce_add(sum);
    for (int i = lane; i < WIDTH; i += lanes) out[row * WIDTH + i] = exp(x[i] - top) / sum;
  }
}
