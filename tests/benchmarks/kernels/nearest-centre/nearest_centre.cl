__kernel void assign(__global float* features, __global float* centres, __global int* membership, int n,
                     int k, int dimensions) {
  unsigned int point = get_global_id(0);
  if (point < n) {
    int best = 0;
    float least = FLT_MAX;
    for (int c = 0; c < k; c++) {
      float distance = 0;
      for (int d = 0; d < dimensions; d++) {
        float step = features[d * n + point] - centres[c * dimensions + d];
        distance += step * step;
      }
      if (distance < least) {
        least = distance;
        best = c;
      }
    }
    membership[point] = best;
  }
}
