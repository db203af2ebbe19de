#include "core/model/cell.h"

#include <algorithm>

namespace kl {

Values Cell::params() const {
  Values values = problem;
  values.insert(values.end(), tuning.begin(), tuning.end());
  if (compute_units) values.emplace_back("compute_units", *compute_units);
  return values;
}

std::string Cell::key() const {
  Values sorted = params();
  std::ranges::sort(sorted);
  return experiment + '\n' + variant + '\n' + to_string(sorted) + '\n' + device + '\n' + flags;
}

}  // namespace kl
