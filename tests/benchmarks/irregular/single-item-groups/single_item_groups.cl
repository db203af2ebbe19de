float combine(float value, __local float* partial, bool is_maximum) {
  int id = get_local_id(0);
  partial[id] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (id < step) partial[id] = is_maximum ? fmax(partial[id], partial[id + step]) : partial[id] + partial[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  value = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

__kernel void softmax(__global const float* scores, __global float* shares, __local float* partial, int width) {
  int start = get_group_id(0) * width, id = get_local_id(0), step = get_local_size(0);
  float highest = -INFINITY;
  for (int i = id; i < width; i += step) highest = fmax(highest, scores[start + i]);
  highest = combine(highest, partial, true);
  float sum = 0;
  for (int i = id; i < width; i += step) sum += exp(scores[start + i] - highest);
  sum = combine(sum, partial, false);
  for (int i = id; i < width; i += step) shares[start + i] = exp(scores[start + i] - highest) / sum;
}
