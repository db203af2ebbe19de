#pragma once

#include <string>

#include "core/model/build.h"
#include "core/model/device.h"

namespace kl {

/// Why to skip a device whose build failed on a built-in function of a feature that it does not report. Empty
/// for any other failure. Asking only now lets a source fall back on other code by its own macros.
std::string lacking_feature(const Build& failed, const Device& device);

}  // namespace kl
