#include <math.h>
#include <stdlib.h>
#include <string.h>

static long side;

static double get(const double* field, long x, long y) {
  return field[(y + side) % side * side + (x + side) % side];
}

static void advect(const double* u, const double* v, const double* from, double* to) {
  for (long i = 0; i < side * side; ++i) {
    const double x = (double)(i % side) - u[i], y = (double)(i / side) - v[i];
    const long left = (long)floor(x), top = (long)floor(y);
    const double a = x - left, b = y - top;
    to[i] = (1 - a) * (1 - b) * get(from, left, top) + a * (1 - b) * get(from, left + 1, top) +
            (1 - a) * b * get(from, left, top + 1) + a * b * get(from, left + 1, top + 1);
  }
}

#define EACH_CELL                 \
  for (long y = 0; y < side; ++y) \
    for (long x = 0, i = y * side; x < side; ++x, ++i)

void reference(float* u_io, float* v_io, float* dye_io, long n, long frames, long iterations) {
  side = n;
  const long count = n * n;
  const size_t bytes = sizeof(double) * count;
  double* u = (double*)malloc(8 * bytes);
  double *v = u + count, *dye = v + count, *moved_u = dye + count, *moved_v = moved_u + count;
  double *divergence = moved_v + count, *p = divergence + count, *spare = p + count;
  EACH_CELL u[i] = u_io[i], v[i] = v_io[i], dye[i] = dye_io[i];

  for (long frame = 0; frame < frames; ++frame) {
    advect(u, v, u, moved_u);
    advect(u, v, v, moved_v);
    EACH_CELL divergence[i] = (get(moved_u, x + 1, y) - get(moved_u, x - 1, y)) / 2 +
                              (get(moved_v, x, y + 1) - get(moved_v, x, y - 1)) / 2;
    memset(p, 0, bytes);
    for (long k = 0; k < iterations; ++k) {
      EACH_CELL spare[i] =
          (get(p, x - 1, y) + get(p, x + 1, y) + get(p, x, y - 1) + get(p, x, y + 1) - divergence[i]) / 4;
      memcpy(p, spare, bytes);
    }
    EACH_CELL u[i] = moved_u[i] - (get(p, x + 1, y) - get(p, x - 1, y)) / 2;
    EACH_CELL v[i] = moved_v[i] - (get(p, x, y + 1) - get(p, x, y - 1)) / 2;
    advect(u, v, dye, spare);
    memcpy(dye, spare, bytes);
  }

  EACH_CELL u_io[i] = (float)u[i], v_io[i] = (float)v[i], dye_io[i] = (float)dye[i];
  free(u);
}
