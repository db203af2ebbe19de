#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/analysis/analysis.h"

namespace kl {

/// The cell's mark in a word or two: "correct", "agrees", "unchecked", "no output", or the status of a
/// failure.
std::string_view correctness(const Analysis& analysis, std::size_t index);

/// What the mark of a cell that is `ok` rests on, or lacks, as a sentence. Empty for any other cell.
std::string explain_mark(const Analysis& analysis, std::size_t index);

}  // namespace kl
