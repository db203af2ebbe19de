// Filters a picture, whose border is already padded, with TAPS x TAPS weights. Each work-item computes ROWS
// pixels, one above the other, and uses each weight for all of them.
kernel void convolve(global const float* picture, constant float* weights, global float* filtered, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1) * ROWS;
  int pitch = n + TAPS - 1;
  float sums[ROWS];
  for (int r = 0; r < ROWS; ++r) sums[r] = 0;
  for (int j = 0; j < TAPS; ++j) {
    for (int i = 0; i < TAPS; ++i) {
      float weight = weights[j * TAPS + i];
      for (int r = 0; r < ROWS; ++r) sums[r] += weight * picture[(y + r + j) * pitch + x + i];
    }
  }
  for (int r = 0; r < ROWS; ++r) filtered[(y + r) * n + x] = sums[r];
}
