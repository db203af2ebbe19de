#pragma once

#include <cstdint>

namespace kl::cpu {

/// A departure from what the cost model would choose. Every tactic gives the same results.
struct Tactic {
  enum class Mode : std::uint8_t {
    modelled,
    scalar,    ///< regions with irregular accesses or control flow run one work-item at a time
    lanes,     ///< regions run in lanes whatever the model says that they cost
    unbundled  ///< each work-group runs by itself
  };

  Mode mode = Mode::modelled;
  std::int8_t doublings = 0;  ///< of each region's width; halvings if negative

  bool operator==(const Tactic&) const = default;
};

/// Which other tactics would give other code that may well be faster.
struct Doubts {
  bool scalar = false;
  bool lanes = false;
  bool unbundled = false;
  bool wider = false;
  bool narrower = false;
  bool is_irregular = false;  ///< the model is least reliable on such a kernel
};

}  // namespace kl::cpu
