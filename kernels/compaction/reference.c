void reference(const int* values, int* kept, int* count, long limit, long n) {
  for (long i = 0; i < n; ++i) {
    if (values[i] < limit) kept[(*count)++] = values[i];
  }
}
