void mandelbrot(int* steps, long n, long limit) {
#pragma omp parallel for schedule(runtime)
  for (long row = 0; row < n; ++row) {
    for (long column = 0; column < n; ++column) {
      const long cx = column * 10240 / n - 8192;
      const long cy = row * 5120 / n;
      int step = 0;
      for (long x = 0, y = 0; step < limit && x * x + y * y <= 4 * 4096 * 4096; ++step) {
        const long twice_xy = 2 * x * y;
        x = ((x * x - y * y) >> 12) + cx;
        y = (twice_xy >> 12) + cy;
      }
      steps[row * n + column] = step;
    }
  }
}
