#include <stdlib.h>

static int order(const void* first, const void* second) {
  const unsigned a = *(const unsigned*)first, b = *(const unsigned*)second;
  return (a > b) - (a < b);
}

void reference(unsigned* keys, long n) {
  qsort(keys, n, sizeof *keys, order);
}
