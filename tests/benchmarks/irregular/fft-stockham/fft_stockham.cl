#define N 256
#define ITEMS (N / 4)
#define PADDED(i) ((i) + (i) / 32)

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

void butterfly(float2* v) {
  float2 a = v[0] + v[2], b = v[0] - v[2], c = v[1] + v[3], d = v[1] - v[3];
  d = (float2)(d.y, -d.x);
  v[0] = a + c;
  v[1] = b + d;
  v[2] = a - c;
  v[3] = b - d;
}

void exchange(float2* v, __local float* real, __local float* imaginary, int to, int span) {
  for (int r = 0; r < 4; r++) {
    real[PADDED(to + r * span)] = v[r].x;
    imaginary[PADDED(to + r * span)] = v[r].y;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int r = 0; r < 4; r++) {
    int from = PADDED(get_local_id(0) + r * ITEMS);
    v[r] = (float2)(real[from], imaginary[from]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void transform(__global const float2* signal, __global float2* spectrum) {
  __local float real[PADDED(N)], imaginary[PADDED(N)];
  int id = get_local_id(0), start = get_group_id(0) * N;
  float2 v[4];
  for (int r = 0; r < 4; r++) v[r] = signal[start + id + r * ITEMS];

  for (int span = 1; span < N; span *= 4) {
    int k = id % span;
    float angle = -2.0f * M_PI_F * k / (4 * span);
    float2 w = (float2)(cos(angle), sin(angle)), ww = times(w, w);
    v[1] = times(v[1], w);
    v[2] = times(v[2], ww);
    v[3] = times(v[3], times(ww, w));
    butterfly(v);
    if (span < ITEMS) exchange(v, real, imaginary, 4 * (id - k) + k, span);
  }
  for (int r = 0; r < 4; r++) spectrum[start + id + r * ITEMS] = v[r];
}
