#pragma once

#include <functional>
#include <vector>

#include "core/data/noise.h"
#include "core/data/tolerance.h"
#include "core/model/check.h"

namespace kl {

/// Measures a kernel's noise in the buffer, or gives null where it cannot. Called only when it is needed.
using NoiseGauge = std::function<const Noise*()>;

/// All the buffers have the same type and size. `input` is what the buffer held before the launch, or null.
/// Numbers outside their allowance are held against each gauge in turn.
Difference compare_buffers(const BufferData& actual, const BufferData& expected, const Tolerance& tolerance,
                           const BufferData* input = nullptr, const std::vector<NoiseGauge>& gauges = {});

}  // namespace kl
