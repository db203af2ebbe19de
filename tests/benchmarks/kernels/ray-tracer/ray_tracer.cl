typedef struct {
  float3 origin, direction;
} Ray;

typedef struct {
  float3 centre, colour;
  float radius, shine, unused[2];
} Sphere;

bool nearest_hit(const Ray* ray, __global const Sphere* spheres, int count, float* distance, int* index) {
  *distance = INFINITY;
  for (int i = 0; i < count; i++) {
    const float3 to_centre = spheres[i].centre - ray->origin;
    const float along = dot(to_centre, ray->direction);
    const float square = along * along - dot(to_centre, to_centre) + spheres[i].radius * spheres[i].radius;
    if (square < 0.0f) continue;
    const float t = along - sqrt(square);
    if (t > 1e-2f && t < *distance) {
      *distance = t;
      *index = i;
    }
  }
  return *distance < INFINITY;
}

__kernel void render(__global const Sphere* spheres, int count, __global float4* image, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float3 light = normalize((float3)(1.0f, 2.0f, -2.0f));
  Ray ray = {(float3)(0.0f, 0.0f, -12.0f),
             normalize((float3)((float)x / n - 0.5f, (float)y / n - 0.5f, 1.0f))};
  float3 colour = 0.0f;
  float weight = 1.0f;
  for (int bounce = 0; bounce < 3; bounce++) {
    float t;
    int index;
    if (!nearest_hit(&ray, spheres, count, &t, &index)) {
      colour += weight * mix((float3)(0.8f), (float3)(0.3f, 0.5f, 0.9f), 0.5f + 0.5f * ray.direction.y);
      break;
    }
    const Sphere hit = spheres[index];
    const float3 point = ray.origin + t * ray.direction, normal = normalize(point - hit.centre);
    ray = (Ray){point, ray.direction - 2.0f * dot(ray.direction, normal) * normal};
    const Ray shadow = {point, light};
    if (!nearest_hit(&shadow, spheres, count, &t, &index))
      colour += weight * (hit.colour * fmax(dot(normal, light), 0.0f) +
                          pow(fmax(dot(ray.direction, light), 0.0f), 30.0f));
    weight *= hit.shine;
  }
  image[y * n + x] = (float4)(colour, 1.0f);
}

__kernel void block_means(__global const float4* image, __global float4* means, int n) {
  const int bx = get_global_id(0), by = get_global_id(1);
  float4 sum = 0.0f;
  for (int y = 0; y < 32; y++)
    for (int x = 0; x < 32; x++) sum += image[(by * 32 + y) * n + bx * 32 + x];
  means[by * (n / 32) + bx] = sum / 1024;
}
