#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// It declares more if it follows <cstdint>.
#include <mpfr.h>

namespace kl::test {

struct Operands {
  mpfr_srcptr x, y, z;
  int n;
};

/// A function with its error bound in the specification.
struct MathsFunction {
  std::string name;
  std::string expression;  ///< of x, y and z of type T, and int n; w and k are a T and an int to store into
  double ulps;             ///< 0.5 for correct rounding
  /// Gives MPFR's ternary value, which is 0 for an exact result.
  std::function<int(mpfr_ptr result, const Operands&)> reference;
  bool float_only = false;
  double greatest_argument = 0;  ///< if not 0, only normal arguments and results up to this size are judged
  bool absolute = false;         ///< the unit of error is that of numbers just under 1
  std::string options;
};

std::vector<MathsFunction> maths_functions();

}  // namespace kl::test
