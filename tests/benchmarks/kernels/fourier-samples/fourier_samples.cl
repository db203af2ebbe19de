struct Sample {
  float kx, ky, kz, magnitude;
};

__kernel void accumulate(__global const float* x, __global const float* y, __global const float* z,
                         __global float* real, __global float* imaginary, __constant struct Sample* samples,
                         int count) {
  int id = get_group_id(0) * 256 + get_local_id(0);
  float px = x[id], py = y[id], pz = z[id], re = real[id], im = imaginary[id];
  for (int k = 0; k < count; k++) {
    float phase = 6.2831853f * (samples[k].kx * px + samples[k].ky * py + samples[k].kz * pz);
    re += samples[k].magnitude * cos(phase);
    im += samples[k].magnitude * sin(phase);
  }
  real[id] = re;
  imaginary[id] = im;
}
