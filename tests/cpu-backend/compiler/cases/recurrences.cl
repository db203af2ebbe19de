// launch: 256 1 1 / 64 1 1
// launch: 37 1 1 / 1 1 1
kernel void test(global uint* out, global const uint* in, int n) {
  global uint* row = out + get_global_id(0) * 200;
  for (int j = 0; j < 199; j++) row[j] = in[get_global_id(0) * 200 + j];
  for (int j = 2; j < 197; j++) row[j] = row[j] * 3 + row[j - 1] - (row[j - 2] ^ row[j + 1]);
  for (int j = 0; j < 150; j++) row[j + 1] += row[j];
}
