// Takes time in proportion to `rounds`. The answer is 2 after any number of them above 30.
kernel void spin(global float* out, float a, int rounds) {
  float value = get_global_id(0);
  for (int i = 0; i < rounds; ++i) value = value * a + 1;
  out[get_global_id(0)] = value;
}
