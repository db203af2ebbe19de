// A loop with several entries, one of whose blocks branches to two of them.
// launch: 256 1 1 / 64 1 1
#define STEP(factor)            \
  if (left-- == 0) goto done;   \
  x = (x ^ x >> 3) * factor + 7
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0);
  uint x = in[i], left = 40 - i % 7;
start:
  STEP(621);
  if (i & 64) goto side;
  goto hub;
back:
  STEP(231);
  if (x & 8) goto hub;
  goto start;
hub:
  STEP(795);
  out[256 + i] += x;
  if (x & 1) goto spin;
  goto back;
spin:
  STEP(789);
  if (x & 1) goto hub;
  goto spin;
side:
  STEP(571);
  if (x & 32) goto back;
  goto spin;
done:
  out[i] = x;
}
