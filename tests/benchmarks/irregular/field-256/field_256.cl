#define LIMBS 8

typedef struct {
  uint limb[LIMBS];
} Element;

// 2^256 - 2^32 - 977, and the negated inverse of its lowest limb.
__constant uint prime[LIMBS] = {0xfffffc2f, 0xfffffffe, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u};
#define NEGATED_INVERSE 0xd2253531u

Element reduce(Element a, uint carry) {
  Element less;
  long borrow = 0;
  for (int i = 0; i < LIMBS; i++) {
    borrow += (long)a.limb[i] - prime[i];
    less.limb[i] = (uint)borrow;
    borrow >>= 32;
  }
  if (carry || borrow == 0) return less;
  return a;
}

Element add(Element a, Element b) {
  ulong carry = 0;
  for (int i = 0; i < LIMBS; i++) {
    carry += (ulong)a.limb[i] + b.limb[i];
    a.limb[i] = (uint)carry;
    carry >>= 32;
  }
  return reduce(a, (uint)carry);
}

Element subtract(Element a, Element b) {
  long borrow = 0;
  for (int i = 0; i < LIMBS; i++) {
    borrow += (long)a.limb[i] - b.limb[i];
    a.limb[i] = (uint)borrow;
    borrow >>= 32;
  }
  if (borrow) {
    ulong carry = 0;
    for (int i = 0; i < LIMBS; i++) {
      carry += (ulong)a.limb[i] + prime[i];
      a.limb[i] = (uint)carry;
      carry >>= 32;
    }
  }
  return a;
}

Element multiply(Element a, Element b) {
  uint t[LIMBS + 2] = {0};
  for (int i = 0; i < LIMBS; i++) {
    ulong carry = 0;
    for (int j = 0; j < LIMBS; j++) {
      carry += (ulong)a.limb[j] * b.limb[i] + t[j];
      t[j] = (uint)carry;
      carry >>= 32;
    }
    carry += t[LIMBS];
    t[LIMBS] = (uint)carry;
    t[LIMBS + 1] = carry >> 32;

    uint m = t[0] * NEGATED_INVERSE;
    carry = ((ulong)m * prime[0] + t[0]) >> 32;
    for (int j = 1; j < LIMBS; j++) {
      carry += (ulong)m * prime[j] + t[j];
      t[j - 1] = (uint)carry;
      carry >>= 32;
    }
    carry += t[LIMBS];
    t[LIMBS - 1] = (uint)carry;
    t[LIMBS] = t[LIMBS + 1] + (uint)(carry >> 32);
  }
  Element product;
  for (int i = 0; i < LIMBS; i++) product.limb[i] = t[i];
  return reduce(product, t[LIMBS]);
}

Element twice(Element a) { return add(a, a); }

// Jacobian coordinates, on a curve y^2 = x^3 + b.
__kernel void double_points(__global Element* coordinates, int doublings) {
  __global Element* point = coordinates + 3 * get_global_id(0);
  Element x = point[0], y = point[1], z = point[2];
  for (int i = 0; i < doublings; i++) {
    Element yy = multiply(y, y);
    Element s = twice(twice(multiply(x, yy)));
    Element xx = multiply(x, x);
    Element m = add(twice(xx), xx);
    z = twice(multiply(y, z));
    x = subtract(multiply(m, m), twice(s));
    y = subtract(multiply(m, subtract(s, x)), twice(twice(twice(multiply(yy, yy)))));
  }
  point[0] = x;
  point[1] = y;
  point[2] = z;
}
