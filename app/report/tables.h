#pragma once

#include "app/report/document.h"
#include "core/analysis/changes.h"

/// The reports' tables. A column that is empty in every row is left out.
namespace kl::report {

/// By problem, fastest first. The cells are of one experiment.
Table measurement_table(const Analysis& analysis, const Cells& cells);
/// What a cell's time does not include: build, first launch and transfers. The fastest cell of each device
/// and flag set.
Table overhead_table(const Analysis& analysis, const Cells& problem);
Table flag_table(const Analysis& analysis, const Cells& problem);
Table scaling_table(const Analysis& analysis, const Cells& problem);
Table launch_table(const Analysis& analysis, const Cells& cells);

Table machine_table(const Results& results);
Table device_table(const Analysis& analysis);

Table change_table(const Analysis& before, const Analysis& after, const std::vector<Change>& changes);

}  // namespace kl::report
