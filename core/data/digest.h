#pragma once

#include <optional>
#include <vector>

#include "core/data/noise.h"
#include "core/data/tolerance.h"
#include "core/model/check.h"
#include "core/model/digest.h"

namespace kl {

/// A digest keeps every number of an output that has at most this many.
inline constexpr std::uint64_t digest_entries = 128;

/// `noise` may be null, and widens the slack of a small output's numbers.
Digest make_digest(const BufferData& output, const BufferData& input, const Tolerance& tolerance,
                   const Noise* noise);

/// Whether two launches wrote the same, within tolerance. Empty when either has no record of its outputs.
std::optional<bool> same_answer(const std::vector<OutputRecord>& first,
                                const std::vector<OutputRecord>& second);

}  // namespace kl
