// As little as a kernel can do and still be checked.
kernel void tiny(global int* out) {
  int i = get_global_id(0);
  out[i] = i;
}
