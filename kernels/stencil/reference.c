#include <string.h>

void reference(const float* before, float* after, long width, long height) {
  memcpy(after, before, sizeof(float) * width * height);
  for (long y = 1; y < height - 1; ++y) {
    for (long x = 1; x < width - 1; ++x) {
      const float* at = before + y * width + x;
      const double laplacian = (double)at[-1] + at[1] + at[-width] + at[width] - 4.0 * at[0];
      after[y * width + x] = (float)(at[0] + laplacian / 8);
    }
  }
}
