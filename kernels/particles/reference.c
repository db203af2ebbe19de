#include <math.h>

typedef struct {
  float position[4];
  float velocity[4];
  float charge;
  int age;
  int padding[2];  // OpenCL aligns the struct as it does a float4.
} particle;

// The closed form: the velocity approaches its terminal value geometrically.
void reference(particle* particles, double dt, double drag, long steps, long n) {
  const double field[4] = {1, -2, 0.5, 0};
  const double keep = 1 - dt * drag;
  const double left = pow(keep, (double)steps);
  for (particle* p = particles; p < particles + n; ++p) {
    for (int c = 0; c < 4; ++c) {
      const double terminal = p->charge * field[c] / drag;
      const double excess = p->velocity[c] - terminal;
      p->position[c] += dt * (steps * terminal + excess * keep * (1 - left) / (1 - keep));
      p->velocity[c] = (float)(terminal + excess * left);
    }
    p->age += (int)steps;
  }
}
