// One result for each element.
// Replace this with any kernel: the lab reads its signature and makes inputs for it.
kernel void map(global const float* x, global float* y, float scale) {
  size_t i = get_global_id(0);
  y[i] = scale * sqrt(fabs(x[i])) + 1.0f;
}
