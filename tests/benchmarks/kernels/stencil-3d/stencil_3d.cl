#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))

__kernel void stencil(float centre, float side, __global float* in, __global float* out, int nx, int ny,
                      int nz) {
  int i = get_global_id(0) + 1;
  int j = get_global_id(1) + 1;
  int k = get_global_id(2) + 1;
  if (i < nx - 1)
    out[AT(i, j, k)] = side * (in[AT(i, j, k + 1)] + in[AT(i, j, k - 1)] + in[AT(i, j + 1, k)] +
                               in[AT(i, j - 1, k)] + in[AT(i + 1, j, k)] + in[AT(i - 1, j, k)]) +
                       centre * in[AT(i, j, k)];
}
