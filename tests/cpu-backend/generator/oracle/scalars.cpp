#include "tests/cpu-backend/generator/oracle/scalars.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"

namespace kl::test::oracle {
namespace {

template <class Number>
bool compare(Operator op, Number a, Number b) {
  switch (op) {
    case Operator::less:
      return a < b;
    case Operator::greater:
      return a > b;
    case Operator::at_most:
      return a <= b;
    case Operator::at_least:
      return a >= b;
    case Operator::equal:
      return a == b;
    default:
      return a != b;
  }
}

template <class Number>
Number calculate(Operator op, Number a, Number b) {
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
      return a / b;
    default:
      throw InvalidKernel("an integer's operator is applied to a real");
  }
}

Word integer_arithmetic(Operator op, Scalar type, Word a, Word b) {
  const bool divides = op == Operator::divide || op == Operator::remainder;
  if (divides && b == 0) throw InvalidKernel("division by zero");
  const Operator first_step = divides ? Operator::divide : op;
  Word result = 0;
  if (type.kind == Scalar::signed_integer) {
    const Exact exact = calculate(first_step, type.exact(a), type.exact(b));
    result = type.wrap(exact);
    if (type.exact(result) != exact) throw InvalidKernel("signed overflow");
  } else {
    result = type.wrap(calculate(first_step, a, b));
  }
  return op == Operator::remainder ? a - result * b : result;
}

template <class T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace

Word Scalar::saturate(Exact value) const {
  const Exact lowest = kind == signed_integer ? -(Exact{1} << (bits() - 1)) : 0;
  const Exact highest = lowest + (Exact{1} << bits()) - 1;
  return std::clamp(value, lowest, highest);
}

Scalar promoted(Scalar type) {
  return type.size < int_scalar.size ? int_scalar : type;
}

Scalar common_type(Scalar a, Scalar b) {
  a = promoted(a);
  b = promoted(b);
  if ((a.kind == Scalar::real) != (b.kind == Scalar::real)) return a.kind == Scalar::real ? a : b;
  if (a.size != b.size) return a.size > b.size ? a : b;
  return a.kind == Scalar::unsigned_integer ? a : b;
}

Word convert(Word value, Scalar from, Scalar to) {
  if (from.kind != Scalar::real) {
    if (to.kind == Scalar::boolean) return value != 0;
    if (to.kind != Scalar::real) return to.wrap(value);
    // Straight to `float`, since a step through `double` would round twice.
    return to == float_scalar ? to.round(float(from.exact(value))) : to.round(double(from.exact(value)));
  }
  const double real = as_real(value);
  if (to.kind == Scalar::boolean) return real != 0;
  if (to.kind == Scalar::real) return to.round(real);
  const bool fits = std::fabs(real) < 0x1p64 && to.exact(to.saturate(Exact(real))) == Exact(real);
  if (!fits) throw InvalidKernel("a real does not fit the integer that it is converted to");
  return Exact(real);
}

Word apply(Operator op, Scalar type, Word a, Word b) {
  if (type.kind == Scalar::real) {
    if (is_comparison(op)) return compare(op, as_real(a), as_real(b));
    // A `double` has enough bits that rounding twice is harmless for these four operations on `float`.
    return type.round(calculate(op, as_real(a), as_real(b)));
  }
  if (is_comparison(op)) return compare(op, type.exact(a), type.exact(b));
  switch (op) {
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    case Operator::bit_xor:
      return a ^ b;
    case Operator::shift_left:
      return type.wrap(a << (b & (type.bits() - 1)));
    case Operator::shift_right:
      return type.exact(a) >> (b & (type.bits() - 1));
    default:
      return integer_arithmetic(op, type, a, b);
  }
}

Word load(const std::byte* from, Scalar type) {
  if (type == float_scalar) return std::bit_cast<Word>(double{read<float>(from)});
  switch (type.size) {
    case 1:
      return type.wrap(read<std::uint8_t>(from));
    case 2:
      return type.wrap(read<std::uint16_t>(from));
    case 4:
      return type.wrap(read<std::uint32_t>(from));
    default:
      return read<Word>(from);
  }
}

void store(std::byte* to, Scalar type, Word value) {
  if (type == float_scalar) return write(to, float(as_real(value)));
  switch (type.size) {
    case 1:
      return write<std::uint8_t>(to, value);
    case 2:
      return write<std::uint16_t>(to, value);
    case 4:
      return write<std::uint32_t>(to, value);
    default:
      return write(to, value);
  }
}

}  // namespace kl::test::oracle
