// Each conversion is hoisted from under the condition that makes its flags true, and the edge of 32 bits falls
// inside a vector. Some results are kept across a barrier.
// launch: 256 1 1 / 64 1 1
kernel void test(global uint* out, global const uint* in, int n) {
  const uint i = get_global_id(0), edge = 0x80000004u + in[0] % 2;
  global long* wide = (global long*)out + 6 * i;
  const uint falling = edge - i;
  wide[0] = falling < 0x80000000u ? (long)falling + 1 : 7;
  const uint rising = i - 5 - in[0] % 2;
  wide[1] = rising < 1000 ? (long)rising * 3 : 9;
  const int near_least = (int)(edge - 7 + i);
  wide[2] = near_least < 0 ? (long)(near_least + 2) : 11;
  wide[3] = (i & 1) == 0 ? (long)(i | 1) : 13;
  const long kept = (long)(int)(edge - 40 + i);
  global const uint* last = in + (37u - i);
  barrier(CLK_LOCAL_MEM_FENCE);
  wide[4] = kept;
  if (i <= 37) wide[5] = *last;
}
