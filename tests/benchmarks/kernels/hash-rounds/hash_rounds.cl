__kernel void sha1(__global const uint* prefix, __global uint* digests) {
  const uint id = get_global_id(0);
  uint w[80];
  for (int i = 0; i < 15; i++) w[i] = prefix[i];
  w[15] = id;
  for (int i = 16; i < 80; i++) w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1u);

  uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
  for (int i = 0; i < 80; i++) {
    uint f;
    if (i < 20)
      f = bitselect(d, c, b) + 0x5a827999;
    else if (i < 40)
      f = (b ^ c ^ d) + 0x6ed9eba1;
    else if (i < 60)
      f = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    else
      f = (b ^ c ^ d) + 0xca62c1d6;
    const uint t = rotate(a, 5u) + f + e + w[i];
    e = d;
    d = c;
    c = rotate(b, 30u);
    b = a;
    a = t;
  }
  vstore4((uint4)(a, b, c, d ^ e), id, digests);
}
