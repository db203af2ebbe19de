#pragma once

#include <string>
#include <vector>

namespace kl {

/// Enough of one output to tell whether another run gave the same, within tolerance.
struct Digest {
  /// Numbers and weighted sums of one component, each with how far rounding may move it.
  struct Part {
    std::vector<double> values;
    std::vector<double> slack;
  };
  /// A hash of all that has no tolerance: the size, integers, and where NaN and infinity are.
  std::string exact;
  std::vector<Part> parts;
};

}  // namespace kl
