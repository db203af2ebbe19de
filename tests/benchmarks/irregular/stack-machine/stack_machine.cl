#define MAX_CODE 64
#define STACK 16

enum { CONSTANT, LOAD, INPUT, DUPLICATE, STORE, NEGATE, SKIP_IF_ODD, ADD, SUBTRACT, MULTIPLY, DIVIDE, XOR, MAXIMUM, SWAP };

uint run(__global const uchar2* code, int length, __constant uint* input) {
  uint stack[STACK], variables[8] = {0};
  int top = 0;
  stack[0] = 1;
  for (int pc = 0; pc < length; pc++) {
    uchar op = code[pc].x, operand = code[pc].y;
    if (op <= DUPLICATE && top == STACK - 1) continue;
    if (op >= ADD && top == 0) continue;
    switch (op) {
      case CONSTANT: stack[++top] = operand; break;
      case LOAD: stack[++top] = variables[operand & 7]; break;
      case INPUT: stack[++top] = input[operand & 3]; break;
      case DUPLICATE: stack[top + 1] = stack[top]; top++; break;
      case STORE: variables[operand & 7] = stack[top]; break;
      case NEGATE: stack[top] = -stack[top]; break;
      case SKIP_IF_ODD: if (stack[top] & 1) pc += operand & 3; break;
      case ADD: top--; stack[top] += stack[top + 1]; break;
      case SUBTRACT: top--; stack[top] -= stack[top + 1]; break;
      case MULTIPLY: top--; stack[top] *= stack[top + 1]; break;
      case DIVIDE: top--; if (stack[top + 1] != 0) stack[top] /= stack[top + 1]; break;
      case XOR: top--; stack[top] ^= stack[top + 1]; break;
      case MAXIMUM: top--; stack[top] = max(stack[top], stack[top + 1]); break;
      case SWAP: {
        uint t = stack[top];
        stack[top] = stack[top - 1];
        stack[top - 1] = t;
      }
    }
  }
  return stack[top];
}

__kernel void evaluate(__global const uchar2* code, __global const int* lengths, __constant uint* inputs,
                       __global uint* fitness, int cases) {
  int id = get_global_id(0);
  uint error = 0;
  for (int c = 0; c < cases; c++) {
    __constant uint* input = inputs + 4 * c;
    error += abs_diff(run(code + id * MAX_CODE, lengths[id], input), input[0] * input[1] + input[2]);
  }
  fitness[id] = error;
}
