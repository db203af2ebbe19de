__kernel void forces(__global double4* force, __global const double4* position,
                     __global const int* neighbours, int count, double cutoff, int n) {
  uint id = get_global_id(0);
  double4 own = position[id];
  double4 f = (double4)(0.0);
  for (int j = 0; j < count; j++) {
    double4 other = position[neighbours[j * n + id]];
    double dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    double r2 = dx * dx + dy * dy + dz * dz + 0.5;
    if (r2 < cutoff) {
      double inverse = 1.0 / r2;
      double sixth = inverse * inverse * inverse;
      double scale = inverse * sixth * (1.5 * sixth - 2.0);
      f.x += dx * scale;
      f.y += dy * scale;
      f.z += dz * scale;
    }
  }
  force[id] = f;
}
