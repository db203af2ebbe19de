kernel void run(global float* out, global const float* in, int n) {
  local float partial[64];
  const int id = get_local_id(0);
  float sum = 0.0f;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  partial[id] = sum;
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) partial[id] += partial[id + step];
  }
  if (id == 0) out[get_group_id(0)] = partial[0];
}
