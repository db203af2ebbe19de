__kernel void coefficients(__global const float* image, __global const int* before, __global const int* after,
                           __global float* c, float q0, int n, long count) {
  long index = get_group_id(0) * get_local_size(0) + get_local_id(0);
  int row = index % n;
  int column = index / n;
  if (index < count) {
    float centre = image[index];
    float north = image[before[row] + n * column] - centre, south = image[after[row] + n * column] - centre;
    float west = image[row + n * before[column]] - centre, east = image[row + n * after[column]] - centre;
    float gradient = (north * north + south * south + west * west + east * east) / (centre * centre);
    float laplacian = (north + south + west + east) / centre;
    float below = 1 + 0.25 * laplacian;
    float q = (0.5 * gradient - (1.0 / 16.0) * laplacian * laplacian) / (below * below);
    float value = 1.0 / (1.0 + (q - q0) / (q0 * (1 + q0)));
    if (value < 0)
      value = 0;
    else if (value > 1)
      value = 1;
    c[index] = value;
  }
}
