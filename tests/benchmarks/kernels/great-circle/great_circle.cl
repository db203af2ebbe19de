typedef struct {
  float latitude;
  float longitude;
} Place;

__kernel void distances(__global const Place* places, __global float* out, float latitude, float longitude) {
  const size_t id = get_global_id(0);
  const Place p = places[id];
  const float a = pow(sin(radians(p.latitude - latitude) / 2), 2.0f) +
                  cos(radians(latitude)) * cos(radians(p.latitude)) *
                      pow(sin(radians(p.longitude - longitude) / 2), 2.0f);
  out[id] = 2 * 6371.0f * atan2(sqrt(a), sqrt(1 - a));
}
