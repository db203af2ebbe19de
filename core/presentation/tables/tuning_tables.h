#pragma once

#include "core/analysis/winners.h"
#include "core/presentation/table.h"

/// What tuning found. A column that is empty in every row is left out.
namespace kl {

/// A row for each winner, with its gain over its starting point.
Table winners_table(const Analysis& analysis, const std::vector<Winner>& winners);
/// A row for each parameter that was varied, the most telling first.
Table influence_table(const Analysis& analysis, const Winner& winner);
/// What the one setting for all devices costs on each.
Table compromise_table(const Analysis& analysis, const Compromise& compromise);

}  // namespace kl
