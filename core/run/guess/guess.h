#pragma once

#include <map>
#include <set>

#include "core/experiment/overrides.h"
#include "core/model/signature.h"

namespace kl {

/// A launch for a kernel that has no experiment, while it is being improved.
struct Guess {
  Experiment experiment;  ///< Its `assumptions` are only those about the source.
  KernelSignature kernel;
  std::size_t dimensions = 1;   ///< The first problem parameters are the launch's extents.
  std::set<std::string> given;  ///< The arguments that the user set, which stay as they are.
  bool size_is_given = false;
  bool global_is_given = false;  ///< As such, and not by a bound or a buffer.
  bool local_is_given = false;
  bool values_are_given = false;               ///< Only sizes may change.
  std::map<std::string, std::string> reasons;  ///< By argument: why it has its value or size, as a clause.
  std::vector<std::string> findings;           ///< Sentences on what trying it showed.
  /// By kernel: a global size without idle work-items, which takes the extents' place in the experiment.
  std::map<std::string, std::vector<Expression>> busy_items;

  Step& launch() { return experiment.variants.front().steps.front(); }
  const Step& launch() const { return experiment.variants.front().steps.front(); }
};

/// From what Clang says of the kernel; nothing is run. `source` has no launch. The overrides are applied, and
/// replace the guesses that they cover.
Guess guess_launch(const Experiment& source, const KernelSignature& kernel, const Overrides& overrides = {});

/// Whether the outline gives the parameter this role. docs/driver.md lists them.
bool has_role(const KernelSignature& kernel, const std::string& parameter, std::string_view role);

/// How many of the elements that a bound counts one work-item takes along a dimension: the 4 of `4 * id < n`.
Factor elements_in_bound(const KernelSignature& kernel, std::size_t dimension);

/// "a * b", for extents that are names or products.
std::string product(const std::vector<Expression>& factors);

}  // namespace kl
