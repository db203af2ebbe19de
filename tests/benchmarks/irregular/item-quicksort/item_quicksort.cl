#define MAX_LENGTH 96

void swap(float* a, float* b) {
  float t = *a;
  *a = *b;
  *b = t;
}

void quicksort(float* v, int n) {
  int2 stack[8];
  int top = 0;
  stack[top++] = (int2)(0, n - 1);
  while (top > 0) {
    int2 range = stack[--top];
    while (range.x < range.y) {
      float pivot = v[(range.x + range.y) / 2];
      int i = range.x, j = range.y;
      while (i <= j) {
        while (v[i] < pivot) i++;
        while (v[j] > pivot) j--;
        if (i <= j) swap(&v[i++], &v[j--]);
      }
      // The longer part waits, which bounds the stack.
      if (j - range.x < range.y - i) {
        stack[top++] = (int2)(i, range.y);
        range.y = j;
      } else {
        stack[top++] = (int2)(range.x, j);
        range.x = i;
      }
    }
  }
}

__kernel void sort_lists(__global const int* lengths, __global const float* keys, __global float* sorted) {
  int id = get_global_id(0);
  int n = lengths[id];
  float v[MAX_LENGTH];
  for (int i = 0; i < n; i++) v[i] = keys[id * MAX_LENGTH + i];
  quicksort(v, n);
  for (int i = 0; i < n; i++) sorted[id * MAX_LENGTH + i] = v[i];
}
