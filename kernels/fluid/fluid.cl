// An incompressible fluid on an n x n grid that wraps round at its edges, by Stam's "stable fluids" method.
// Velocities are in cells a frame.

int at(int x, int y, int n) {
  return (y < 0 ? y + n : y >= n ? y - n : y) * n + (x < 0 ? x + n : x >= n ? x - n : x);
}

// Each cell takes the value from where its fluid was one frame ago.
kernel void advect(global const float* u, global const float* v, global const float* from, global float* to, int n) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  float back_x = floor(-u[i]), back_y = floor(-v[i]);
  float across = -u[i] - back_x, down = -v[i] - back_y;
  x += (int)back_x;
  y += (int)back_y;
  to[i] = mix(mix(from[at(x, y, n)], from[at(x + 1, y, n)], across),
              mix(from[at(x, y + 1, n)], from[at(x + 1, y + 1, n)], across), down);
}

kernel void diverge(global const float* u, global const float* v, global float* divergence, global float* pressure, int n) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  divergence[i] = 0.5f * (u[at(x + 1, y, n)] - u[at(x - 1, y, n)] + v[at(x, y + 1, n)] - v[at(x, y - 1, n)]);
  pressure[i] = 0;
}

// One Jacobi step towards the pressure that would remove the divergence.
kernel void relax(global const float* divergence, global const float* pressure, global float* next, int n) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  next[i] = 0.25f * (pressure[at(x - 1, y, n)] + pressure[at(x + 1, y, n)] + pressure[at(x, y - 1, n)] +
                     pressure[at(x, y + 1, n)] - divergence[i]);
}

kernel void project(global const float* pressure, global const float* moved_u, global const float* moved_v,
                    global float* u, global float* v, int n) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  u[i] = moved_u[i] - 0.5f * (pressure[at(x + 1, y, n)] - pressure[at(x - 1, y, n)]);
  v[i] = moved_v[i] - 0.5f * (pressure[at(x, y + 1, n)] - pressure[at(x, y - 1, n)]);
}
