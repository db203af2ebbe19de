#pragma once

#include <cstddef>
#include <cstring>
#include <iterator>
#include <string>
#include <type_traits>

#include "cpu-backend/api/error.h"

namespace kl::cpu {

/// Where a `clGet*Info` call wants its result.
struct Answer {
  std::size_t capacity;
  void* destination;
  std::size_t* size;

  /// The type must be named, since the specification fixes it for each query.
  template <class T>
  void value(std::type_identity_t<T> value) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers to structs.
    bytes(&value, sizeof(T));
  }

  template <class List>
  void list(const List& items) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    bytes(std::data(items), std::size(items) * sizeof(*std::data(items)));
  }

  void text(const std::string& text) const { bytes(text.c_str(), text.size() + 1); }
  void nothing() const { reserve(0); }

  /// Reports the size of the result. True if the result itself is wanted.
  bool reserve(std::size_t count) const {
    require(!destination || capacity >= count, CL_INVALID_VALUE, "the result does not fit param_value_size");
    if (size) *size = count;
    return destination && count > 0;
  }

  void bytes(const void* data, std::size_t count) const {
    if (reserve(count)) std::memcpy(destination, data, count);
  }
};

[[noreturn]] inline void unknown_query() {
  fail(CL_INVALID_VALUE, "param_name is unknown");
}

}  // namespace kl::cpu
