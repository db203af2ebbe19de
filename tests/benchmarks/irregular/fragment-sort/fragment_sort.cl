#define MAX_FRAGMENTS 16

typedef struct {
  float depth;
  uchar4 colour;
} Fragment;

__kernel void resolve(__global const int* heads, __global const int* links, __global const float* depths,
                      __global const uchar4* colours, __global float4* picture) {
  int pixel = get_global_id(0);
  Fragment list[MAX_FRAGMENTS];
  int count = 0;
  for (int at = heads[pixel]; at >= 0 && count < MAX_FRAGMENTS; at = links[at]) {
    list[count].depth = depths[at];
    list[count++].colour = colours[at];
  }

  for (int i = 1; i < count; i++) {
    Fragment moved = list[i];
    int j = i;
    while (j > 0 && list[j - 1].depth < moved.depth) {
      list[j] = list[j - 1];
      j--;
    }
    list[j] = moved;
  }

  float4 blended = (float4)(0.1f, 0.1f, 0.2f, 1.0f);
  for (int i = 0; i < count; i++) {
    float4 colour = convert_float4(list[i].colour) * (1.0f / 255.0f);
    blended = mix(blended, colour, colour.w);
  }
  picture[pixel] = blended;
}
