#include "core/model/values.h"

#include <ranges>
#include "core/support/units.h"

namespace kl {

std::optional<Exact> find_exact(const Values& values, std::string_view name) {
  for (const auto& [key, value] : std::views::reverse(values)) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::optional<double> find_value(const Values& values, std::string_view name) {
  const std::optional<Exact> value = find_exact(values, name);
  return value ? std::optional(static_cast<double>(*value)) : std::nullopt;
}

std::string to_string(const Values& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += (text.empty() ? "" : " ") + name + "=" + format_exact(value);
  return text;
}

}  // namespace kl
