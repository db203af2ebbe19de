void reference(const double* points, const double* centres, int* cluster, double* squared, long n, long k,
               long dimensions) {
  for (long centre = 0; centre < k; ++centre) {
    for (long i = 0; i < n; ++i) {
      long double sum = 0;
      for (long d = 0; d < dimensions; ++d) {
        const long double difference = (long double)points[d * n + i] - centres[centre * dimensions + d];
        sum += difference * difference;
      }
      if (centre == 0 || sum < squared[i]) {
        cluster[i] = (int)centre;
        squared[i] = (double)sum;
      }
    }
  }
}
