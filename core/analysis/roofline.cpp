#include "core/analysis/roofline.h"

#include <algorithm>
#include <functional>

namespace kl {
namespace {

// The lab's own kernels do not quite reach a device's peak, and clocks vary.
constexpr double margin_over_peak = 1.5;

// What no compute unit exceeds. Drivers report a base clock or none, so the clock has a floor.
struct UnitBound {
  double flops_per_cycle;
  double least_hertz;
};
constexpr UnitBound cpu_bound{64, 5e9};  // Two 16-lane multiply-adds.
constexpr UnitBound gpu_bound{512, 2e9};
constexpr double bytes_per_cycle = 256;

}  // namespace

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

std::optional<ExcessRate> excess_rate(const Analysis& analysis, std::size_t index) {
  if (!analysis.sound(index)) return std::nullopt;
  const Cell& cell = analysis.cell(index);
  const Device& device = analysis.device(index);
  const bool is_cpu = device.type == DeviceType::cpu || device.type == DeviceType::native;
  const UnitBound bound = is_cpu ? cpu_bound : gpu_bound;
  const double unit_cycles = device.compute_units * std::max(device.clock_mhz * 1e6, bound.least_hertz);

  const auto check = [&](Unit unit, std::optional<double> work, double peak,
                         double most) -> std::optional<ExcessRate> {
    const double rate = work.value_or(0) / analysis.time(index).median * 1e9;
    if (most > 0 && rate > most) return ExcessRate{unit, rate, most, false};
    if (peak > 0 && rate > margin_over_peak * peak) return ExcessRate{unit, rate, peak, true};
    return std::nullopt;
  };
  const Peaks peaks = device.peaks.value_or(Peaks{});
  const auto arithmetic =
      check(Unit::flops_per_second, cell.flops, peaks.flops_per_second, unit_cycles * bound.flops_per_cycle);
  if (arithmetic) return arithmetic;
  return check(Unit::bytes_per_second, cell.bytes, peaks.bytes_per_second, unit_cycles * bytes_per_cycle);
}

Cells launch_cost_cells(const Analysis& analysis, Cells cells) {
  std::erase_if(cells, [&](std::size_t cell) { return !analysis.cell(cell).launch_costs; });
  Cells firsts;
  for (const Cells& device : analysis.group(cells, facet::device)) firsts.push_back(device.front());
  return firsts;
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
