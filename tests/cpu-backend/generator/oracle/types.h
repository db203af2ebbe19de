#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/cpu-backend/generator/oracle/scalars.h"

namespace kl::test::oracle {

struct Type;
using TypeRef = std::shared_ptr<const Type>;

struct Field {
  std::string name;
  TypeRef type;
  std::size_t offset = 0;
};

/// Qualifiers and address spaces are no part of a type here: they change nothing that a kernel computes.
struct Type {
  enum Kind { nothing, number, pointer, vector, array, record };
  Kind kind = nothing;
  std::size_t size = 0;
  std::size_t alignment = 1;
  Scalar scalar;          ///< how a number, a pointer or a vector's component is stored
  std::size_t count = 1;  ///< of a vector's components, or an array's elements
  TypeRef element;        ///< of an array or a pointer
  std::vector<Field> fields;

  bool fits_a_word() const { return kind == number || kind == pointer; }
};

TypeRef void_type();
/// A number if `count` is 1, or else a vector.
TypeRef numeric_type(Scalar scalar, std::size_t count = 1);
TypeRef pointer_to(const TypeRef& element);
TypeRef array_of(const TypeRef& element, std::size_t count);
/// Gives the fields their offsets.
TypeRef record_of(std::vector<Field> fields);
/// The type that OpenCL C calls `name`, or null.
TypeRef builtin_type(const std::string& name);

}  // namespace kl::test::oracle
