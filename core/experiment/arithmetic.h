#pragma once

#include <cstddef>

#include "core/support/exact.h"

namespace mu {
class Parser;
}

/// The operators and functions of expressions. The parser computes in doubles, which cannot hold every 64-bit
/// integer, so such an integer travels through it as a NaN that carries an index into a list of this
/// thread's.
namespace kl {

void define_arithmetic(mu::Parser& parser);

double to_operand(Exact value);
Exact from_operand(double operand);

/// Operands that are made during its life end with it.
class OperandScope {
public:
  OperandScope();
  OperandScope(const OperandScope&) = delete;
  OperandScope& operator=(const OperandScope&) = delete;
  ~OperandScope();

private:
  std::size_t size_;
};

}  // namespace kl
