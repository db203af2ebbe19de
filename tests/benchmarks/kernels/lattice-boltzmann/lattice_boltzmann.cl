__constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float weight[9] = {4.f / 9,  1.f / 9,  1.f / 9,  1.f / 9, 1.f / 9,
                              1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

__kernel void collide(__global const float* in, __global float* out, __global const uchar* solid, int nx,
                      int ny, float omega) {
  const int x = get_global_id(0), y = get_global_id(1), cell = y * nx + x;
  float f[9], density = 0, ux = 0, uy = 0;
  for (int q = 0; q < 9; q++) {
    f[q] = in[q * nx * ny + (y - cy[q] + ny) % ny * nx + (x - cx[q] + nx) % nx];
    density += f[q];
    ux += cx[q] * f[q];
    uy += cy[q] * f[q];
  }
  if (solid[cell]) {
    for (int q = 0; q < 9; q++) out[q * nx * ny + cell] = f[opposite[q]];
    return;
  }
  ux /= density;
  uy /= density;
  for (int q = 0; q < 9; q++) {
    const float cu = 3 * (cx[q] * ux + cy[q] * uy);
    const float rest = weight[q] * density * (1 + cu + 0.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
    out[q * nx * ny + cell] = f[q] + omega * (rest - f[q]);
  }
}
