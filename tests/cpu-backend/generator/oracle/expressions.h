#pragma once

#include "tests/cpu-backend/generator/oracle/machine.h"
#include "tests/cpu-backend/generator/oracle/types.h"

// Typed expressions, each built from its operands as a closure.
namespace kl::test::oracle {

struct Expression {
  TypeRef type;
  /// Gives a number or a pointer itself. For a larger value it gives the host's address of the bytes.
  Code value;
  Code address;  ///< gives a pointer to an lvalue; empty for others
};

using Operands = std::vector<Expression>;

inline std::byte* bytes_of(Word value) {
  return std::bit_cast<std::byte*>(value);
}

void require(bool condition, const std::string& complaint);

Expression literal(Scalar type, Word value);
Expression new_variable(Machine& machine, Object::Space space, const TypeRef& type);
/// An expression whose bytes `fill` writes.
Expression computed(const TypeRef& type, std::function<void(WorkItem&, std::byte*)> fill);

/// Turns an array into a pointer, and leaves all else.
Expression decayed(Expression operand);
Expression converted(Expression operand, const TypeRef& type);
Code truth_of(Expression operand);
Expression vector_of(const TypeRef& type, Operands parts);

/// Applies `function` to up to three operands, or to each of their components.
using Function = std::function<Word(Word, Word, Word)>;
Expression componentwise(const TypeRef& result, Operands operands, Function function);

Expression binary(Operator op, Expression left, Expression right);
Expression negated(Expression operand);
Expression conditional(Expression condition, Expression if_true, Expression if_false);
Expression address_of(Expression operand);
Expression dereferenced(Expression pointer);
/// A record's field, or components of a vector.
Expression member(Expression whole, const std::string& name);
Expression assignment(const Expression& target, Expression source);
Expression zeroing(const Expression& target);
/// Evaluates all in order, and gives the last.
Expression sequence(Operands steps);

/// A call of one of OpenCL C's functions.
Expression builtin_call(const std::string& name, Operands arguments);

}  // namespace kl::test::oracle
