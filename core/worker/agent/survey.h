#pragma once

#include <string>
#include <vector>

#include "core/protocol/messages.h"

namespace kl::worker {

Machine describe_machine();

struct FoundDriver {
  protocol::DriverReport report;  ///< Without devices. A problem here means that there is nothing to load.
  std::map<std::string, std::string> environment;
};

/// The built-in driver, those that either ICD loader would load, then the user's own. Each library comes
/// once.
std::vector<FoundDriver> find_drivers(const std::vector<DriverSetting>& settings);

/// g++, clang++, gfortran, then the user's own.
std::vector<Device> find_compilers(const std::vector<std::string>& extra, const Machine& machine);

}  // namespace kl::worker
