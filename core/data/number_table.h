#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/exact.h"

namespace kl {

/// The numbers of a CSV or text file, row by row.
struct NumberTable {
  std::vector<Exact> numbers;
  std::vector<std::uint64_t> shape;  ///< Columns and rows; one extent for a single or ragged column or row.
};

/// Reads what spreadsheets, NumPy and pandas write: docs/experiments.md has the forms. Throws Error at the
/// line.
NumberTable parse_number_table(std::string_view bytes, const std::string& file);

}  // namespace kl
