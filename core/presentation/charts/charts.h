#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/presentation/charts/chart.h"

namespace kl {

class Analysis;
struct Changes;

enum class Metric { time, flops, bandwidth };

struct ChartRequest {
  ChartKind kind = ChartKind::devices;
  std::string experiment;
  Metric metric = Metric::time;  ///< Falls back to time when the experiment states no such count.
  /// A chart that shows one slice of the matrix shows this cell's. Otherwise: the largest problem's winner.
  std::optional<std::size_t> focus;
  /// The parameters on the axes of a sweep (first only) or heat map. Empty picks those with most values.
  std::string parameter;
  std::string second_parameter;
  bool with_transfers = false;  ///< Count uploads and downloads as part of the time.
};

std::string_view chart_name(ChartKind kind);  ///< For menus: "Flag effect".

/// The charts that have something to show for `experiment`, the most telling first.
std::vector<ChartRequest> suitable_charts(const Analysis& analysis, std::string_view experiment);

/// Never fails: without the data, the chart has no series and its subtitle says how to get some.
Chart make_chart(const Analysis& analysis, const ChartRequest& request);

/// A bar for each cell's new time over its old. It has no series when no cell has both.
Chart change_chart(const Analysis& before, const Analysis& after, const Changes& changes);

}  // namespace kl
