#pragma once

#include <string>

#include "core/model/experiment.h"

namespace kl {

// The start of a native baseline: a C++ function that takes the experiment's buffers and problem sizes.
struct BaselineStub {
  std::string file;  // a name that is free in the experiment's folder
  std::string source;
  std::string toml;  // to append to the experiment
};

BaselineStub baseline_stub(const Experiment& experiment);

}  // namespace kl
