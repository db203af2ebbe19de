#define STATES 4
#define SYMBOLS 8

__kernel void forward(__constant float* transition, __constant float* emission, __global const uchar* symbols,
                      __global float* likelihood, int length) {
  __local float belief[STATES], unscaled[STATES];
  int state = get_local_id(0), sequence = get_group_id(0);
  belief[state] = 1.0f / STATES;
  float log_sum = 0;
  for (int t = 0; t < length; t++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    float p = 0;
    for (int from = 0; from < STATES; from++) p += belief[from] * transition[from * STATES + state];
    unscaled[state] = p * emission[state * SYMBOLS + symbols[sequence * length + t]];
    barrier(CLK_LOCAL_MEM_FENCE);
    float total = 0;
    for (int s = 0; s < STATES; s++) total += unscaled[s];
    belief[state] = unscaled[state] / total;
    if (state == 0) log_sum += log(total);
  }
  if (state == 0) likelihood[sequence] = log_sum;
}
