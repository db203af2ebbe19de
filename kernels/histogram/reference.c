void reference(const unsigned char* bytes, unsigned* bins, long n) {
  for (long i = 0; i < n; ++i) ++bins[bytes[i]];
}
