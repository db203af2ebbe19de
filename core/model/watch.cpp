#include "core/model/watch.h"

#include <array>

namespace kl {

std::string_view to_string(Operation operation) {
  static constexpr std::array names{"read",       "write",       "atomic",  "branch", "address",
                                    "arithmetic", "declaration", "barrier", "end"};
  return names.at(static_cast<std::size_t>(operation));
}

std::string_view to_string(Space space) {
  static constexpr std::array names{"", "private", "global", "constant", "local", "image"};
  return names.at(static_cast<std::size_t>(space));
}

std::string_view to_string(FindingKind kind) {
  static constexpr std::array names{"out-of-bounds",     "misaligned", "constant-write", "race", "unwritten",
                                    "divergent-barrier", "nan"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace kl
