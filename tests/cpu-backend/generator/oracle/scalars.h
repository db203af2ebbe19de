#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

// The arithmetic of OpenCL C's scalar types. What the language leaves undefined throws `InvalidKernel`.
namespace kl::test::oracle {

/// A scalar's value: an integer extended to 64 bits as its type asks, or the bits of a real as a `double`.
using Word = std::uint64_t;
/// Holds every integer of either signedness.
__extension__ using Exact = __int128;

struct Scalar {
  enum Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, real };
  Kind kind = unsigned_integer;
  std::uint8_t size = 8;

  bool operator==(const Scalar&) const = default;
  unsigned bits() const { return 8 * size; }
  Exact exact(Word word) const { return kind == signed_integer ? Exact{std::int64_t(word)} : Exact{word}; }
  /// Keeps the low bits.
  Word wrap(Word word) const {
    const unsigned spare = 64 - bits();
    return kind == signed_integer ? Word(std::int64_t(word << spare) >> spare) : word << spare >> spare;
  }
  Word saturate(Exact value) const;
  Word round(double value) const { return std::bit_cast<Word>(size == 4 ? double(float(value)) : value); }
};

inline constexpr Scalar bool_scalar{Scalar::boolean, 1}, int_scalar{Scalar::signed_integer, 4},
    uint_scalar{Scalar::unsigned_integer, 4}, long_scalar{Scalar::signed_integer, 8},
    ulong_scalar{Scalar::unsigned_integer, 8}, float_scalar{Scalar::real, 4}, double_scalar{Scalar::real, 8};

inline double as_real(Word word) {
  return std::bit_cast<double>(word);
}

enum class Operator {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  // The comparisons, which give 0 or 1.
  less,
  greater,
  at_most,
  at_least,
  equal,
  unequal,
};

inline bool is_comparison(Operator op) {
  return op >= Operator::less;
}

/// C's integer promotion, and its usual arithmetic conversions.
Scalar promoted(Scalar type);
Scalar common_type(Scalar a, Scalar b);

Word convert(Word value, Scalar from, Scalar to);
Word apply(Operator op, Scalar type, Word a, Word b);
Word load(const std::byte* from, Scalar type);
void store(std::byte* to, Scalar type, Word value);

}  // namespace kl::test::oracle
