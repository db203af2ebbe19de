// How many steps each point takes to leave the Mandelbrot set. Numbers are integers in units of 1/4096, so
// that every device must give exactly the same picture.
kernel void mandelbrot(global int* steps, int n, int limit) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  int cx = column * 10240 / n - 8192;  // From -2 to 0.5.
  int cy = row * 5120 / n;             // From 0 to 1.25: the first rows are by far the slowest.
  int x = 0, y = 0, step = 0;
  while (step < limit && x * x + y * y <= 4 << 24) {
    int next = ((x * x - y * y) >> 12) + cx;
    y = ((x * y) >> 11) + cy;
    x = next;
    ++step;
  }
  steps[row * n + column] = step;
}
