#pragma once

#include <string>
#include <vector>

#include "core/model/experiment.h"

namespace kl {

/// An experiment that has been made ready for tuning.
struct Proposal {
  Experiment experiment;
  std::vector<std::string> notes;  ///< What will be varied, a sentence each.
  /// The places of the #defines that its copies of the files lack, as "k.cl:3".
  std::vector<std::string> lifted_defines;
};

}  // namespace kl
