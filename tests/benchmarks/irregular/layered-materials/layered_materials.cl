typedef __constant uchar* Table;

float corner(Table table, int4 cell, float4 offset) {
  int h = table[(table[(table[cell.x & 255] + cell.y) & 255] + cell.z) & 255];
  float u = h & 8 ? offset.x : offset.y, v = h & 4 ? offset.y : offset.z;
  return (h & 1 ? -u : u) + (h & 2 ? -v : v);
}

float edge(Table table, int4 cell, float4 offset, float weight) {
  return mix(corner(table, cell, offset), corner(table, cell + (int4)(1, 0, 0, 0), offset - (float4)(1, 0, 0, 0)), weight);
}

float noise(Table table, float4 p) {
  float4 whole = floor(p), offset = p - whole;
  float4 weight = offset * offset * (3.0f - 2.0f * offset);
  int4 cell = convert_int4(whole);
  float sum = 0;
  for (int i = 0; i < 4; i++) {
    int4 side = (int4)(0, i % 2, i / 2, 0);
    float share = (side.y ? weight.y : 1.0f - weight.y) * (side.z ? weight.z : 1.0f - weight.z);
    sum += share * edge(table, cell + side, offset - convert_float4(side), weight.x);
  }
  return sum;
}

float octaves(Table table, float4 p) {
  float sum = 0;
  for (int scale = 1; scale <= 4; scale *= 2) sum += 0.5f / scale * noise(table, p * (float)scale);
  return sum;
}

float4 warp(Table table, float4 p) {
  return p + 0.3f * (float4)(noise(table, p + 5.2f), noise(table, p + 1.3f), noise(table, p + 9.7f), 0);
}

float marble(Table table, float4 p) { return 0.5f + 0.5f * sin(3.0f * p.x + 4.0f * octaves(table, p)); }
float wood(Table table, float4 p) { return fabs(cos(4.0f * length(warp(table, p).xy))); }
float cloud(Table table, float4 p) { return smoothstep(-0.4f, 0.4f, octaves(table, warp(table, p))); }
float rust(Table table, float4 p) { return mix(marble(table, p), exp(-fabs(octaves(table, p.zxyw))), 0.6f); }

float height(Table table, int material, float4 p) {
  switch (material) {
    case 0: return marble(table, p);
    case 1: return wood(table, p);
    case 2: return cloud(table, p);
    case 3: return rust(table, p);
    default: return 0.5f;
  }
}

__kernel void shade(__global const float4* points, __global const int* materials, Table shuffled,
                    __global float4* colours) {
  int id = get_global_id(0), material = materials[id];
  float4 p = points[id];
  const float step = 0.03125f;
  float here = height(shuffled, material, p);
  float east = height(shuffled, material, p + (float4)(step, 0, 0, 0));
  float north = height(shuffled, material, p + (float4)(0, step, 0, 0));
  float4 normal = normalize((float4)(here - east, here - north, 4.0f * step, 0));
  float light = fmax(dot(normal, (float4)(0.48f, 0.6f, 0.64f, 0)), 0.0f);
  float4 base = mix((float4)(0.3f, 0.2f, 0.1f, 0), (float4)(0.9f, 0.85f, 0.8f, 0), here);
  colours[id] = base * (0.2f + light) + pown(light, 16);
}
