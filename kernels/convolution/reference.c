void reference(const float* picture, const float* weights, float* filtered, long n, long taps) {
  for (long pixel = 0; pixel < n * n; ++pixel) {
    const float* corner = picture + pixel / n * (n + taps - 1) + pixel % n;
    double sum = 0;
    for (long j = 0; j < taps; ++j) {
      for (long i = 0; i < taps; ++i) sum += (double)weights[j * taps + i] * corner[j * (n + taps - 1) + i];
    }
    filtered[pixel] = (float)sum;
  }
}
