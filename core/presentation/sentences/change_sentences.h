#pragma once

#include <string>
#include "core/analysis/changes.h"
#include "core/presentation/sentences/conclusions.h"

namespace kl {

/// "nbody · pocl · tiled · n=4,096".
std::string change_label(const Analysis& before, const Analysis& after, const Change& change);

Conclusions conclude(const Analysis& before, const Analysis& after, const Changes& changes);

}  // namespace kl
