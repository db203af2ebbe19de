kernel void run(global float* out, global const float* in, int n) {
  const int side = n / 128;
  const int row = get_global_id(0) / side;
  const int column = get_global_id(0) % side;
  float sum = 0.0f;
  for (int k = 0; k < side; ++k) sum += in[row * side + k] * in[k * side + column];
  out[row * side + column] = sum;
}
