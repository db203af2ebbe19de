#define MAX_LENGTH 40

__kernel void levenshtein(__global const int2* lengths, __global const char* letters, __global int* distance) {
  int id = get_global_id(0);
  __global const char* a = letters + id * 2 * MAX_LENGTH;
  __global const char* b = a + MAX_LENGTH;
  int m = lengths[id].x, n = lengths[id].y;

  ushort row[MAX_LENGTH + 1];
  for (int j = 0; j <= n; j++) row[j] = j;
  for (int i = 1; i <= m; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= n; j++) {
      int above = row[j];
      row[j] = min(min(above, (int)row[j - 1]) + 1, diagonal + (a[i - 1] != b[j - 1]));
      diagonal = above;
    }
  }
  distance[id] = row[n];
}
