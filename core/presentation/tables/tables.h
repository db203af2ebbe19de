#pragma once

#include "core/analysis/changes.h"
#include "core/presentation/table.h"

/// The tables besides that of results. A column that is empty in every row is left out.
namespace kl {

/// What a cell's time does not include: build, first launch and transfers. The fastest cell of each device
/// and flag set.
Table overhead_table(const Analysis& analysis, const Cells& problem);
Table flag_table(const Analysis& analysis, const Cells& problem);
Table scaling_table(const Analysis& analysis, const Cells& problem);
Table launch_table(const Analysis& analysis, const Cells& cells);

Table machine_table(const Results& results);
Table device_table(const Analysis& analysis);

Table change_table(const Analysis& before, const Analysis& after, const std::vector<Change>& changes);

}  // namespace kl
