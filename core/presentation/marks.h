#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/presentation/table.h"

namespace kl {

/// The cell's mark in a word or two: "correct", "agrees", "unchecked", "no output", or the status of a
/// failure.
std::string_view correctness(const Analysis& analysis, std::size_t index);

/// The same with its tone, and with the tick if it is Mark::correct.
Entry mark_entry(const Analysis& analysis, std::size_t index);

/// As in CSV and JSON: "correct", "reference", "agrees", "unchecked", "doubtful" or "failed".
std::string_view to_string(Mark mark);

/// What the mark of a cell that is `ok` rests on, or lacks, as a sentence. Empty for any other cell.
std::string explain_mark(const Analysis& analysis, std::size_t index);

/// For a cell that puts others in doubt: "crashed on pocl · n=1,024".
std::string describe_fault(const Analysis& analysis, std::size_t index);

/// What the cell was checked against, in words.
std::string reference_name(const Check& check);

/// Reasons to doubt the cell's figures: its own warnings, and a rate that its device cannot reach.
std::vector<std::string> cell_warnings(const Analysis& analysis, std::size_t index);

}  // namespace kl
