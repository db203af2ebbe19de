#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/element_type.h"

namespace kl {

/// The contents of a buffer or image.
struct BufferData {
  std::string name;
  ElementType type;
  std::vector<std::uint64_t> shape;  ///< In elements, the fastest-varying extent first: {width, height}.
  std::string bytes;

  std::uint64_t count() const { return bytes.size() / type.size; }
  double value(std::uint64_t element, std::size_t component) const {
    const Component& part = type.components[component];
    return load_scalar(part.scalar, bytes.data() + element * type.size + part.offset);
  }
};

}  // namespace kl
