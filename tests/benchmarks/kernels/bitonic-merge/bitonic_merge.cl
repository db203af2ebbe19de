__kernel void exchange(__global uint* keys, uint stage, uint pass) {
  const uint id = get_global_id(0);
  const uint distance = 1 << (stage - pass);
  const uint left = id % distance + id / distance * 2 * distance, right = left + distance;
  const uint a = keys[left], b = keys[right];
  const bool ascending = (id >> stage) % 2 == 0;
  if ((a > b) == ascending) {
    keys[left] = b;
    keys[right] = a;
  }
}
