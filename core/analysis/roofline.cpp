#include "core/analysis/roofline.h"

#include <algorithm>
#include <functional>

namespace kl {

std::vector<RooflinePoint> roofline_points(const Analysis& analysis, const Cells& cells) {
  if (cells.empty()) return {};
  const Experiment* experiment = analysis.results().find_experiment(analysis.cell(cells.front()).experiment);
  const bool doubles = experiment && std::ranges::any_of(experiment->buffers, [](const Buffer& buffer) {
                         return buffer.type.starts_with("double");
                       });

  std::vector<RooflinePoint> points;
  for (const Cells& rivals : analysis.group(cells, facet::device | facet::variant | facet::problem)) {
    const auto best = analysis.fastest(rivals);
    if (!best) continue;
    const Cell& cell = analysis.cell(*best);
    const Peaks peaks = analysis.device(*best).peaks.value_or(Peaks{});
    const double peak = doubles ? peaks.double_flops_per_second : peaks.flops_per_second;
    if (cell.flops.value_or(0) <= 0 || cell.bytes.value_or(0) <= 0 || peak <= 0 ||
        peaks.bytes_per_second <= 0)
      continue;
    points.push_back({*best, *cell.flops / *cell.bytes, *cell.flops / analysis.time(*best).median * 1e9, peak,
                      peaks.bytes_per_second});
  }
  return points;
}

std::vector<ValueForMoney> speed_per_cost(const Analysis& analysis, const Cells& problem) {
  std::vector<ValueForMoney> values;
  for (const std::size_t best : analysis.fastest_by(problem, facet::device)) {
    const double price = analysis.device(best).price.value_or(0);
    if (price > 0) values.push_back({best, price, 1 / (analysis.time(best).median * price)});
  }
  std::ranges::stable_sort(values, std::greater{}, &ValueForMoney::relative);
  const double top = values.empty() ? 1 : values.front().relative;
  for (ValueForMoney& value : values) value.relative /= top;
  return values;
}

}  // namespace kl
