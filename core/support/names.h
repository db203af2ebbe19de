#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kl {

/// The spellings of an enumeration whose values count from 0, given its to_string and its last value.
template <class Enum>
std::vector<std::string> names_up_to(Enum last) {
  std::vector<std::string> names;
  for (int i = 0; i <= static_cast<int>(last); ++i) names.emplace_back(to_string(static_cast<Enum>(i)));
  return names;
}

template <class Enum>
std::optional<Enum> from_name(std::string_view name, Enum last) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (to_string(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

/// The first item whose `name` member matches, or null.
template <class Items>
auto find_named(Items& items, std::string_view name) -> decltype(&*items.begin()) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

template <class Items, class Value>
bool has(const Items& items, const Value& value) {
  for (const auto& item : items) {
    if (item == value) return true;
  }
  return false;
}

}  // namespace kl
