#pragma once

#include <map>
#include <vector>

#include "core/guide/space.h"

namespace kl {

/// What one device's search has found.
struct Explored {
  const guide::Space* space = nullptr;
  std::map<guide::Point, double> times;  ///< Not empty.
  std::vector<guide::Point> failures;
};

/// Among the devices' best points, those that may run on all of them, by the geometric mean of their times. A
/// time that is not known is estimated.
std::vector<guide::Point> likely_compromises(const std::vector<Explored>& devices);

/// The points that have a time on every device, in the same order.
std::vector<guide::Point> measured_compromises(const std::vector<Explored>& devices);

}  // namespace kl
