// launch: 200 1 1 / 8 1 1
// says: vectorised
kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  const uint a = in[i], b = in[i + 1] >> (i % 32);
  if (b % 4 == 0) return;
  out[i] = a / b + a % b;
  out[200 + i] = (int)a / -(int)b + (int)a % (int)b;
  out[400 + i] = ((ulong)a << 20) / (b % 4) + (short)a / (short)(b | 1);
}
