// The assignment step of k-means: each point's squared distance to its nearest centre, in double precision.
// Coordinates are stored one dimension after another.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void nearest(global const double* points, constant double* centres, global int* cluster,
                    global double* squared, int n, int k, int dimensions) {
  int i = get_global_id(0);
  if (i >= n) return;
  double best = INFINITY;
  int best_centre = 0;
  for (int centre = 0; centre < k; ++centre) {
    double sum = 0;
    for (int d = 0; d < dimensions; ++d) {
      double difference = points[d * n + i] - centres[centre * dimensions + d];
      sum += difference * difference;
    }
    if (sum < best) {
      best = sum;
      best_centre = centre;
    }
  }
  cluster[i] = best_centre;
  squared[i] = best;
}
