#define MAX_DEPTH 16

typedef struct {
  float a, b;
  float fa, fm, fb;
  int depth;
} Interval;

float line_shape(float x, float centre, float width) {
  float d = x - centre;
  return width / (d * d + width * width);
}

float simpson(float length, float fa, float fm, float fb) { return length * (fa + 4.0f * fm + fb) * (1.0f / 6.0f); }

__kernel void integrate(__global const float2* peak, __global float* area) {
  int id = get_global_id(0);
  float centre = peak[id].x, width = 0.2f * peak[id].y * peak[id].y;

  Interval stack[MAX_DEPTH + 1];
  stack[0] = (Interval){0, 1, line_shape(0, centre, width), line_shape(0.5f, centre, width),
                        line_shape(1, centre, width), 0};
  int top = 1;
  float sum = 0;
  while (top > 0) {
    Interval s = stack[--top];
    float middle = 0.5f * (s.a + s.b);
    float left = line_shape(0.5f * (s.a + middle), centre, width);
    float right = line_shape(0.5f * (middle + s.b), centre, width);
    float coarse = simpson(s.b - s.a, s.fa, s.fm, s.fb);
    float fine = simpson(middle - s.a, s.fa, left, s.fm) + simpson(s.b - middle, s.fm, right, s.fb);
    if (s.depth == MAX_DEPTH || (s.depth > 1 && fabs(fine - coarse) < 1e-5f)) {
      sum += fine;
    } else {
      stack[top++] = (Interval){middle, s.b, s.fm, right, s.fb, s.depth + 1};
      stack[top++] = (Interval){s.a, middle, s.fa, left, s.fm, s.depth + 1};
    }
  }
  area[id] = sum;
}
