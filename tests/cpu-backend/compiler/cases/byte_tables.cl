// launch: 4096 1 1 / 64 1 1
// launch: 333 1 1 / 1 1 1
// says: vectorised
// Tables of bytes in every number of pieces, one of which lies across two pages.
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  global const uchar* const bytes = (global const uchar*)in;
  const uchar x = bytes[i];
  const uchar a = bytes[x & 15], b = (bytes + 64)[x % 40], c = (bytes + 128)[x % 100], d = (bytes + 256)[x & 127];
  const uchar e = (bytes + 512)[x % 150], f = (bytes + 768)[x], g = (bytes + 4000)[x], h = (bytes + 4 * n - 200)[x % 200];
  vstore8((uchar8)(a, b, c, d, e, f, g, h), i, (global uchar*)out);
}
