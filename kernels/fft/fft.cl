// One pass of Stockham's radix-2 Fourier transform, on many signals of length n. It joins transforms of
// length `done` into ones twice as long.
kernel void fft_pass(global const float2* signal, global float2* spare, int n, int done) {
  int i = get_global_id(0);
  int start = get_global_id(1) * n;
  int k = i & (done - 1);
  float cosine;
  float sine = sincos(-M_PI_F * k / done, &cosine);
  float2 a = signal[start + i];
  float2 b = signal[start + i + n / 2];
  float2 turned = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
  spare[start + 2 * i - k] = a + turned;
  spare[start + 2 * i - k + done] = a - turned;
}
