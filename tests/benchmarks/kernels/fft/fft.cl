#define POINTS 256

float2 rotated(float2 a, float angle) {
  float c, s = sincos(angle, &c);
  return (float2)(a.x * c - a.y * s, a.x * s + a.y * c);
}

__kernel void fft(__global float2* data) {
  __local float2 work[POINTS];
  const int lid = get_local_id(0);
  data += get_group_id(0) * POINTS;
  float2 v[4];
  for (int i = 0; i < 4; i++) v[i] = data[lid + i * POINTS / 4];

  for (int span = 1; span < POINTS; span *= 4) {
    const int k = lid & (span - 1);
    for (int i = 1; i < 4; i++) v[i] = rotated(v[i], -M_PI_F * i * k / (2 * span));
    const float2 a = v[0] + v[2], b = v[0] - v[2], c = v[1] + v[3], d = (v[1] - v[3]).yx * (float2)(1, -1);
    const int to = (lid - k) * 4 + k;
    work[to] = a + c;
    work[to + span] = b + d;
    work[to + 2 * span] = a - c;
    work[to + 3 * span] = b - d;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 4; i++) v[i] = work[lid + i * POINTS / 4];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; i++) data[lid + i * POINTS / 4] = v[i];
}
