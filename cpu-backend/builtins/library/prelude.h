// What every file of the library starts from. The library defines scalar forms; the linker derives the
// vector forms and those for other address spaces from them.
#pragma once

#include <opencl-c-base.h>

// Range reductions and error-free sums depend on each rounding.
#pragma OPENCL FP_CONTRACT OFF

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))
#define PURE __attribute__((const))

// A branch that the vectoriser skips unless some work-item takes it.
#define RARELY(condition) __builtin_expect(condition, 0)

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define CONVERT(x, type) __builtin_convertvector(x, type)

// `pick` is `?:` with both sides evaluated, which keeps the code free of branches.
#define DEFINE_PRIMITIVES(T)                               \
  HELPER T pick(bool condition, T yes, T no) {             \
    return condition ? yes : no;                           \
  }                                                        \
  HELPER T horner(T x, const T* coefficients, int count) { \
    T sum = coefficients[count - 1];                       \
    for (int i = count - 2; i >= 0; --i) {                 \
      _Pragma("OPENCL FP_CONTRACT ON");                    \
      sum = sum * x + coefficients[i];                     \
    }                                                      \
    return sum;                                            \
  }
DEFINE_PRIMITIVES(float)
DEFINE_PRIMITIVES(double)
