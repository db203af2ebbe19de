#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/exact.h"

namespace kl {

enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

std::string_view to_string(Scalar scalar);  ///< OpenCL C's name: "uchar", "float".
std::size_t size_of(Scalar scalar);
bool is_float(Scalar scalar);
bool is_signed(Scalar scalar);
/// Whether an integer type holds the value exactly. A float takes any.
bool fits(Scalar scalar, Exact value);
double load_scalar(Scalar scalar, const void* address);
/// Rounds a float to nearest. An integer is truncated, then wrapped as a C cast from 64 bits would.
void store_scalar(Scalar scalar, Exact value, void* address);

/// One number inside an element.
struct Component {
  Scalar scalar = Scalar::f32;
  std::size_t offset = 0;
  std::string name;  ///< "" in a scalar, "x" or "s7" in a vector, "position.x" in a struct.

  bool operator==(const Component&) const = default;
};

/// A scalar, vector or struct as OpenCL C lays it out. Padding belongs to no component.
struct ElementType {
  std::string name;
  std::size_t size = 0;
  std::size_t alignment = 0;
  std::vector<Component> components;

  bool operator==(const ElementType&) const = default;
};

/// "float", "uchar4", "unsigned int"...
std::optional<ElementType> builtin_type(std::string_view name);
std::vector<std::string> builtin_type_names();

}  // namespace kl
