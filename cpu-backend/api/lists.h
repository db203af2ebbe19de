#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cpu-backend/api/error.h"

namespace kl::cpu {

/// A list that the API passes as a count and a pointer, which are zero together or not at all.
template <class T>
std::span<const T> optional_list(cl_uint count, const T* items, cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), code, "a list and its length disagree on whether it is empty");
  return {items, count};
}

template <class T>
std::span<const T> required_list(cl_uint count, const T* items) {
  require(count > 0 && items, CL_INVALID_VALUE, "a required list is empty or null");
  return {items, count};
}

/// A list of names and values that ends with 0, kept as it was given since it can be queried.
template <class T>
class PropertyList {
public:
  /// Fails with `code` at a name that is repeated or not among `known`.
  PropertyList(const T* list, std::initializer_list<T> known, cl_int code) {
    if (!list) return;
    for (; *list != 0; list += 2) {
      require(std::ranges::find(known, *list) != known.end(), code, "a property is unknown");
      require(!find(*list), code, "a property is given twice");
      words_.insert(words_.end(), list, list + 2);
    }
    words_.push_back(0);
  }

  const T* find(T name) const {
    for (std::size_t i = 0; i + 1 < words_.size(); i += 2) {
      if (words_[i] == name) return &words_[i + 1];
    }
    return nullptr;
  }

  T get(T name, T otherwise) const { return find(name) ? *find(name) : otherwise; }
  const std::vector<T>& words() const { return words_; }

private:
  std::vector<T> words_;
};

}  // namespace kl::cpu
