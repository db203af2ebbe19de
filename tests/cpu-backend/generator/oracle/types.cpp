#include "tests/cpu-backend/generator/oracle/types.h"

#include <algorithm>
#include <map>

namespace kl::test::oracle {
namespace {

TypeRef share(Type type) {
  return std::make_shared<const Type>(std::move(type));
}

std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

std::map<std::string, TypeRef> list_builtin_types() {
  std::map<std::string, TypeRef> types = {{"void", void_type()},
                                          {"bool", numeric_type(bool_scalar)},
                                          {"size_t", numeric_type(ulong_scalar)},
                                          {"event_t", numeric_type(ulong_scalar)}};
  const auto add = [&](const std::string& name, Scalar scalar) {
    types[name] = numeric_type(scalar);
    for (const int count : {2, 3, 4, 8, 16})
      types[name + std::to_string(count)] = numeric_type(scalar, count);
  };
  std::uint8_t size = 1;
  for (const std::string name : {"char", "short", "int", "long"}) {
    add(name, {Scalar::signed_integer, size});
    add("u" + name, {Scalar::unsigned_integer, size});
    size *= 2;
  }
  add("float", float_scalar);
  add("double", double_scalar);
  return types;
}

}  // namespace

TypeRef void_type() {
  return share({});
}

TypeRef numeric_type(Scalar scalar, std::size_t count) {
  const std::size_t size = scalar.size * std::bit_ceil(count);
  return share({count == 1 ? Type::number : Type::vector, size, size, scalar, count});
}

TypeRef pointer_to(const TypeRef& element) {
  return share({Type::pointer, sizeof(Word), sizeof(Word), ulong_scalar, 1, element});
}

TypeRef array_of(const TypeRef& element, std::size_t count) {
  return share({Type::array, element->size * count, element->alignment, {}, count, element});
}

TypeRef record_of(std::vector<Field> fields) {
  Type type{.kind = Type::record, .fields = std::move(fields)};
  for (Field& field : type.fields) {
    field.offset = round_up(type.size, field.type->alignment);
    type.size = field.offset + field.type->size;
    type.alignment = std::max(type.alignment, field.type->alignment);
  }
  type.size = round_up(type.size, type.alignment);
  return share(std::move(type));
}

TypeRef builtin_type(const std::string& name) {
  static const std::map<std::string, TypeRef> types = list_builtin_types();
  const auto found = types.find(name);
  return found == types.end() ? nullptr : found->second;
}

}  // namespace kl::test::oracle
