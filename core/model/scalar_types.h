#pragma once

#include <CL/cl_half.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <concepts>
#include "core/model/element_type.h"

/// The C++ types behind Scalar, for loops that are compiled once for each.
namespace kl {

struct Half {
  cl_half bits = 0;
  explicit operator double() const { return cl_half_to_float(bits); }
};

/// Calls `function` with a zero of the scalar's type.
template <class Function>
auto with_type(Scalar scalar, const Function& function) {
  switch (scalar) {
    case Scalar::i8:
      return function(std::int8_t{});
    case Scalar::u8:
      return function(std::uint8_t{});
    case Scalar::i16:
      return function(std::int16_t{});
    case Scalar::u16:
      return function(std::uint16_t{});
    case Scalar::i32:
      return function(std::int32_t{});
    case Scalar::u32:
      return function(std::uint32_t{});
    case Scalar::i64:
      return function(std::int64_t{});
    case Scalar::u64:
      return function(std::uint64_t{});
    case Scalar::f16:
      return function(Half{});
    case Scalar::f32:
      return function(float{});
    case Scalar::f64:
      break;
  }
  return function(double{});
}

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void store(T value, void* address) {
  std::memcpy(address, &value, sizeof value);
}

/// As store_scalar. What no 64-bit integer can hold becomes 0.
template <class T, std::floating_point Number>
T convert(Number value) {
  if constexpr (std::is_same_v<T, Half>) {
    return {cl_half_from_double(static_cast<double>(value), CL_HALF_RTE)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else if (value >= -0x1p63 && value < 0x1p63) {
    return static_cast<T>(static_cast<std::int64_t>(value));
  } else {
    return value > 0 && value < 0x1p64 ? static_cast<T>(static_cast<std::uint64_t>(value)) : T{};
  }
}

}  // namespace kl
