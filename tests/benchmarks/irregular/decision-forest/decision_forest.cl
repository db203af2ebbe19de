#define FEATURES 24
#define CLASSES 10
#define NODES_PER_TREE 1023

typedef struct {
  int feature;
  float threshold;
  int left;  // negative in a leaf; the right child follows the left
  int label;
} Node;

__kernel void classify(__global const Node* forest, __global const float* features, __global int* labels, int trees) {
  int id = get_global_id(0);
  float sample[FEATURES];
  for (int f = 0; f < FEATURES; f++) sample[f] = features[id * FEATURES + f];

  int votes[CLASSES] = {0};
  for (int t = 0; t < trees; t++) {
    __global const Node* tree = forest + t * NODES_PER_TREE;
    Node node = tree[0];
    while (node.left >= 0) node = tree[node.left + (sample[node.feature] > node.threshold)];
    votes[node.label]++;
  }

  int winner = 0;
  for (int c = 1; c < CLASSES; c++)
    if (votes[c] > votes[winner]) winner = c;
  labels[id] = winner;
}
