#include "core/data/sorting.h"

#include <algorithm>
#include <vector>

#include "core/model/scalar_types.h"

namespace kl {
namespace {

/// Negative, zero or positive. NaNs come last.
int order(Scalar scalar, const char* left, const char* right) {
  return with_type(scalar, [&](auto zero) {
    using T = decltype(zero);
    using Key = std::conditional_t<std::is_integral_v<T>, T, double>;
    const auto a = static_cast<Key>(load<T>(left));
    const auto b = static_cast<Key>(load<T>(right));
    return a < b ? -1 : b < a ? 1 : int{std::isnan(a)} - int{std::isnan(b)};
  });
}

}  // namespace

BufferData sorted(const BufferData& data) {
  std::vector<const char*> elements(data.count());
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = data.bytes.data() + i * data.type.size;
  std::ranges::sort(elements, [&](const char* a, const char* b) {
    for (const Component& part : data.type.components) {
      if (const int sign = order(part.scalar, a + part.offset, b + part.offset)) return sign < 0;
    }
    return false;
  });
  BufferData result{data.name, data.type, data.shape, {}};
  result.bytes.reserve(data.bytes.size());
  for (const char* element : elements) result.bytes.append(element, data.type.size);
  return result;
}

}  // namespace kl
