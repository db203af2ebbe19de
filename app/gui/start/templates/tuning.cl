// A sweep of work-group sizes and of a -D value.
kernel void polynomial(global const float* x, global float* y) {
  for (int k = 0; k < PER_ITEM; k++) {
    size_t i = get_global_id(0) + k * get_global_size(0);
    y[i] = ((0.25f * x[i] + 0.5f) * x[i] + 1.0f) * x[i] + 2.0f;
  }
}
