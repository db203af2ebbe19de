#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/model/cell.h"

namespace kl {

struct Finding;

/// Whether the cell is `ok`, wrote real numbers, and has lost no reference: only then does its time count.
bool has_answer(const Cell& cell);

/// The first of its findings that makes its answer a matter of chance; null if there is none. A NaN does not.
const Finding* spoiling_finding(const Cell& cell);

/// For each cell, the cell whose memory fault casts doubt on it. A stray access may go unnoticed on one
/// device and crash on the next, so a fault reaches every unchecked cell of its variant. Drivers that agree
/// may all have made the same stray access, so it also reaches agreeing cells that have its parameters.
/// A cell with a finding doubts itself, whatever checks it, and the cells of its variant and problem that
/// were not watched.
/// A search tries values that the kernel was never meant for, so the fault of a dropped cell reaches only
/// those.
std::vector<std::optional<std::size_t>> find_doubts(const std::vector<Cell>& cells);

}  // namespace kl
