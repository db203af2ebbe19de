#pragma once

#include <string>
#include <vector>

#include "core/model/experiment.h"

namespace kl {

/// Checks what holds across keys and needs no kernel signature: that every name is known where it is used,
/// and that none is used twice. Throws Error.
void validate(const Experiment& experiment);

/// The values from `from` to `to`, adding `stride` or multiplying by it.
std::vector<Expression> range_values(const Expression& from, const Expression& to, const Expression& stride,
                                     bool multiply);

/// By the source's extension. Throws Error for any other.
Language language_of(const Baseline& baseline);

/// The baseline whose outputs check the other cells, or null.
const Baseline* reference_baseline(const Experiment& experiment);

}  // namespace kl
