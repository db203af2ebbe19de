#include "core/model/check.h"

#include <algorithm>
#include <array>

namespace kl {
namespace {

double worst(const std::vector<Difference>& buffers, double Difference::* error) {
  double largest = 0;
  for (const Difference& difference : buffers) largest = std::max(largest, difference.*error);
  return largest;
}

}  // namespace

std::string_view to_string(Reference reference) {
  static constexpr std::array names{"none", "expected", "baseline", "vote"};
  return names.at(static_cast<std::size_t>(reference));
}

std::string_view to_string(Gap gap) {
  static constexpr std::array names{"none",      "alone",    "reference-failed",
                                    "no-output", "only-nan", "too-coarse"};
  return names.at(static_cast<std::size_t>(gap));
}

bool Check::passed() const {
  return stray_writes.empty() &&
         std::ranges::none_of(buffers, [](const Difference& d) { return d.mismatches > 0; });
}

double Check::max_absolute() const {
  return worst(buffers, &Difference::max_absolute);
}
double Check::max_relative() const {
  return worst(buffers, &Difference::max_relative);
}
double Check::max_ulp() const {
  return worst(buffers, &Difference::max_ulp);
}

}  // namespace kl
