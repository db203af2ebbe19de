// Moves charged particles through an electric field, with drag.

typedef struct {
  float4 position;
  float4 velocity;
  float charge;
  int age;
} particle;

typedef struct {
  float dt;
  float drag;
  int steps;
} settings;

kernel void move(global particle* particles, float4 field, settings how, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  particle p = particles[i];
  for (int step = 0; step < how.steps; ++step) {
    p.velocity += how.dt * (p.charge * field - how.drag * p.velocity);
    p.position += how.dt * p.velocity;
  }
  p.age += how.steps;
  particles[i] = p;
}
