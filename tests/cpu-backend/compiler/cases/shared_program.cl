// launch: 1024 1 1 / 64 1 1
// says: vectorised
// never says: scattered
// Work-items differ inside two of the cases, and still share the stack pointer and the program counter.
kernel void test(global uint* out, global const uint* in, int n) {
  uint stack[64];
  int top = 0;
  stack[0] = in[get_global_id(0)];
  for (int pc = 0; pc < 50; pc++) {
    const uint code = in[2000 + pc];
    switch (code % 5) {
      case 0: stack[top + 1] = stack[top] * code, top++; break;
      case 1:
        if (stack[top] & 1) stack[top] = 3 * stack[top] + 1;
        break;
      case 2:
        if (top > 0) top--, stack[top] += stack[top + 1];
        break;
      case 3:
        if (stack[top] >> 31) stack[0] ^= stack[top] >> 3;
        pc += code >> 31;
        break;
      default: stack[top] = rotate(stack[top], code);
    }
  }
  out[get_global_id(0)] = stack[0] + stack[top];
}
