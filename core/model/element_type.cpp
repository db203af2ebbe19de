#include "core/model/element_type.h"

#include <algorithm>
#include <array>

#include "core/model/scalar_types.h"
#include "core/support/names.h"

namespace kl {
namespace {

constexpr std::array widths{1, 2, 3, 4, 8, 16};

std::string vector_name(Scalar scalar, int width) {
  return std::string(to_string(scalar)) + (width > 1 ? std::to_string(width) : "");
}

ElementType vector_type(Scalar scalar, int width) {
  const std::size_t size = size_of(scalar) * (width == 3 ? 4 : width);
  ElementType type{vector_name(scalar, width), size, size, {}};
  for (int i = 0; i < width; ++i) {
    const std::string name = width == 1   ? ""
                             : width <= 4 ? std::string{"xyzw"[i]}
                                          : std::string{'s', "0123456789abcdef"[i]};
    type.components.push_back({scalar, i * size_of(scalar), name});
  }
  return type;
}

const std::vector<ElementType>& builtin_types() {
  static const std::vector<ElementType> types = [] {
    std::vector<ElementType> all;
    for (int scalar = 0; scalar <= static_cast<int>(Scalar::f64); ++scalar) {
      for (const int width : widths) all.push_back(vector_type(static_cast<Scalar>(scalar), width));
    }
    return all;
  }();
  return types;
}

}  // namespace

std::string_view to_string(Scalar scalar) {
  static constexpr std::array names{"char", "uchar", "short", "ushort", "int",   "uint",
                                    "long", "ulong", "half",  "float",  "double"};
  return names.at(static_cast<std::size_t>(scalar));
}

std::size_t size_of(Scalar scalar) {
  return with_type(scalar, [](auto zero) { return sizeof zero; });
}

bool is_float(Scalar scalar) {
  return scalar >= Scalar::f16;
}

bool is_signed(Scalar scalar) {
  return is_float(scalar) || static_cast<int>(scalar) % 2 == 0;
}

bool fits(Scalar scalar, Exact value) {
  const Exact span = std::ldexp(Exact{1}, static_cast<int>(8 * size_of(scalar)));
  const Exact lowest = is_signed(scalar) ? -span / 2 : 0;
  return is_float(scalar) || (value == std::floor(value) && value >= lowest && value < lowest + span);
}

double load_scalar(Scalar scalar, const void* address) {
  return with_type(scalar, [&](auto zero) { return static_cast<double>(load<decltype(zero)>(address)); });
}

void store_scalar(Scalar scalar, Exact value, void* address) {
  with_type(scalar, [&](auto zero) { store(convert<decltype(zero)>(value), address); });
}

std::optional<ElementType> builtin_type(std::string_view name) {
  std::string plain(name);
  if (plain == "unsigned") plain = "uint";
  if (plain.starts_with("unsigned ")) plain.replace(1, 8, "");
  if (plain.starts_with("signed ")) plain.erase(0, 7);
  const ElementType* type = find_named(builtin_types(), plain);
  return type != nullptr ? std::optional(*type) : std::nullopt;
}

std::vector<std::string> builtin_type_names() {
  return names_of(builtin_types());
}

}  // namespace kl
