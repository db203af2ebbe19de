// launch: 500 1 1 / 20 1 1
// says: vectorised
// Pointers that branches and loops choose: within a buffer, within a private array, and between two arrays.
typedef struct {
  uint key, left, right;
} Node;

kernel void test(global uint* out, global const uint* in, int n) {
  const int i = get_global_id(0);
  global const Node* const nodes = (global const Node*)in + 100;
  global const Node *node = nodes, *best = nodes - 1;
  uint own[12], other[12], *half_in_use = own;
  for (int k = 0; k < 12; ++k) own[k] = in[i + k], other[k] = k;
  uint sum = 0;
  for (uint depth = 0; depth < in[i] % 9; ++depth) {
    if (node->key > best->key) best = node;
    node = nodes - 50 + (in[i + depth] < node->key ? node->left : node->right) % 1000;
    half_in_use[depth % 6] += node->key;
    half_in_use = half_in_use == own ? own + 6 : own;
    sum = sum * 3 + *(node->key & 1 ? &other[depth] : &other[11 - depth]) + *(node->key & 2 ? in + i : out + 2 * i);
  }
  for (int k = 0; k < 12; ++k) sum = sum * 5 + own[k];
  out[2 * i] = sum + half_in_use[1];
  out[2 * i + 1] = (best - nodes) + (node < best);
}
