#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cstdio>

#include "core/support/text.h"

namespace kl {

std::string content_hash(std::string_view bytes) {
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%016llx",
                static_cast<unsigned long long>(XXH64(bytes.data(), bytes.size(), 0)));
  return digits.data();
}

}  // namespace kl
