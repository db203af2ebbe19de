#include "core/model/results.h"

#include <algorithm>

#include "core/support/names.h"

namespace kl {

const Device* Results::find_device(std::string_view id) const {
  const auto found = std::ranges::find(devices, id, &Device::id);
  return found != devices.end() ? &*found : nullptr;
}

const Experiment* Results::find_experiment(std::string_view name) const {
  return find_named(experiments, name);
}

bool Results::any_failure() const {
  return std::ranges::any_of(cells, [](const Cell& cell) {
    return is_failure(cell.status) || cell.check.gap == Gap::reference_failed;
  });
}

}  // namespace kl
