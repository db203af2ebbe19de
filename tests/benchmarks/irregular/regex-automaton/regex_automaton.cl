#define LINE 256
#define CLASSES 24

__kernel void match_lines(__global const uchar* text, __constant uchar* classes, __global const ushort* transitions,
                          __global const uchar* accepting, __global int2* matches) {
  int id = get_global_id(0);
  __global const uchar* line = text + id * LINE;
  int state = 0, count = 0, first = -1;
  for (__global const uchar* at = line; *at != '\n'; at++) {
    state = transitions[state * CLASSES + classes[*at]];
    if (accepting[state]) {
      if (count++ == 0) first = at - line;
      state = 0;
    }
  }
  matches[id] = (int2)(count, first);
}
