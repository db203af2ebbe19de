// The questions about what limits a device: cores, launches, problem size, its roofs and its price.

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/roofline.h"
#include "core/analysis/sweeps.h"
#include "core/presentation/sentences/answers.h"
#include "core/presentation/wording.h"
#include "core/support/units.h"

namespace kl::answers {
namespace {

std::string describe_crossover(const Crossover& crossover) {
  const std::string range = fmt::format("{}={} to {}", crossover.parameter, format_count(crossover.below),
                                        format_count(crossover.above));
  const std::string opening = crossover.with_transfers ? "With transfers" : "In kernel time";
  switch (crossover.outcome) {
    case Crossover::Outcome::from:
      return fmt::format(
          "{}, {} overtakes {} near {}={} (between {} and {}), and is {} as fast as its best rival at the "
          "largest size.",
          opening, crossover.device, crossover.rival, crossover.parameter, format_number(crossover.size),
          format_count(crossover.below), format_count(crossover.above), format_ratio(crossover.final_speed));
    case Crossover::Outcome::always:
      return fmt::format("{}, {} leads at every size from {}, and is {} as fast as {} at the largest.",
                         opening, crossover.device, range, format_ratio(crossover.final_speed),
                         crossover.rival);
    case Crossover::Outcome::never:
      break;
  }
  return fmt::format("{}, {} gains no lasting lead from {}: at the largest size {} is {} as fast.", opening,
                     crossover.device, range, crossover.rival, format_ratio(1 / crossover.final_speed));
}

std::string describe_launch(const Cell& cell) {
  const LaunchCosts& costs = *cell.launch_costs;
  std::string text = fmt::format(
      "On {}, a launch and its wait take {}, of which the kernel is {}: a kernel shorter than {} is mostly "
      "overhead. The first launch took {}.",
      cell.device, format_time(costs.round_trip_ns), format_time(costs.started_to_ended_ns),
      format_time(costs.overhead_ns()), format_time(cell.first_launch_ns));
  if (!costs.rates.empty()) {
    const LaunchRate best = std::ranges::max(costs.rates, {}, &LaunchRate::per_second);
    text += fmt::format(" It reaches {} launches a second, in batches of {} on {}.",
                        format_number(best.per_second), best.batch, count_of(best.queues, "queue"));
  }
  if (!costs.uploads.empty() && !costs.downloads.empty()) {
    text += fmt::format(" It uploads {} at {} and downloads at {}.", format_bytes(costs.uploads.back().bytes),
                        describe_bandwidth(costs.uploads.back()), describe_bandwidth(costs.downloads.back()));
  }
  return text;
}

}  // namespace

void scaling(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  const auto curves = scaling_curves(analysis, analysis.main_problem(topic.experiment));
  constexpr std::size_t most_curves = 12;
  for (std::size_t i = 0; i < std::min(curves.size(), most_curves); ++i) {
    const auto& curve = curves[i];
    const ScalingPoint& last = curve.back();
    const Cell& cell = analysis.cell(last.cell);
    std::string sentence = fmt::format(
        "On {} cores instead of {}, {} {} {} {}: {} efficiency", last.units, curve.front().units,
        cell.variant, cell.is_baseline() ? "by" : "on", cell.device,
        describe_against(analysis.compare(last.cell, curve.front().cell)), format_percent(last.efficiency));
    const auto peak =
        std::ranges::max_element(curve, {}, [](const ScalingPoint& point) { return point.speedup.value; });
    if (analysis.compare(last.cell, peak->cell).verdict == Verdict::slower) {
      sentence += fmt::format(". It is fastest on {}", cell_label(analysis, peak->cell, facet::units));
    }
    out.sentences.push_back(sentence + ".");
  }
}

void launch_cost(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  for (const std::size_t cell : launch_cost_cells(analysis, analysis.cells_of(topic.experiment)))
    out.sentences.push_back(describe_launch(analysis.cell(cell)));
}

void crossover(const Topic& topic, Conclusions& out) {
  const bool asked = topic.question == Question::crossover;
  for (const bool with_transfers : {false, true}) {
    for (const Crossover& found : crossovers(topic.analysis, topic.experiment, with_transfers)) {
      if (asked || found.outcome == Crossover::Outcome::from)
        out.sentences.push_back(describe_crossover(found));
    }
  }
  const auto& devices = topic.analysis.results().devices;
  if (asked &&
      std::ranges::none_of(devices, [](const Device& device) { return device.type == DeviceType::gpu; })) {
    out.warnings.emplace_back("No GPU took part, so the crossover is between the devices that did.");
  }
}

void roofline(const Topic& topic, Conclusions& out) {
  const Analysis& analysis = topic.analysis;
  const Cells& cells = analysis.cells_of(topic.experiment);
  const Facets facets = analysis.varying(cells) & (facet::variant | facet::problem);
  for (const Cells& device : analysis.group(cells, facet::device)) {
    std::vector<RooflinePoint> points = roofline_points(analysis, device);
    if (points.empty()) continue;
    std::ranges::stable_sort(points, {}, [](const RooflinePoint& point) {
      return std::pair(point.intensity, -point.flops_per_second);
    });

    const auto place = [&](const RooflinePoint& point) {
      const std::string name = cell_label(analysis, point.cell, facets, " ");
      return fmt::format("{} ({} FLOP/byte) reaches {}, {} of the {} roof",
                         name.empty() ? "the kernel" : name, format_number(point.intensity),
                         format_flops(point.flops_per_second),
                         format_percent(point.flops_per_second / point.roof()),
                         point.memory_bound() ? "memory" : "arithmetic");
    };
    const RooflinePoint& first = points.front();
    const auto last = std::ranges::find(points, points.back().intensity, &RooflinePoint::intensity);
    out.sentences.push_back(
        fmt::format("{} peaks at {} and {}, so memory limits kernels below {} FLOP/byte; {}{}.",
                    analysis.cell(first.cell).device, format_flops(first.peak_flops_per_second),
                    format_bandwidth(first.peak_bytes_per_second),
                    format_number(first.peak_flops_per_second / first.peak_bytes_per_second), place(first),
                    last == points.begin() ? "" : ", and " + place(*last)));
    // A cell that is far above it has a warning of its own.
    const auto is_just_above_roof = [&](const RooflinePoint& point) {
      constexpr double clearly = 1.1;
      return point.memory_bound() && point.flops_per_second > clearly * point.roof() &&
             !excess_rate(analysis, point.cell);
    };
    if (std::ranges::any_of(points, is_just_above_roof)) {
      out.warnings.push_back(
          fmt::format("On {}, a cell lies above the memory roof: its data fits in a cache, or [work] counts "
                      "too many bytes.",
                      analysis.cell(first.cell).device));
    }
  }
}

void cost(const Topic& topic, Conclusions& out) {
  const auto values = speed_per_cost(topic.analysis, topic.problem);
  if (values.size() < 2) return;
  std::vector<std::string> others;
  for (std::size_t i = 1; i < values.size(); ++i) {
    others.push_back(fmt::format("{} (price {}) gives {}", topic.analysis.cell(values[i].cell).device,
                                 format_count(values[i].price), format_percent(values[i].relative)));
  }
  out.sentences.push_back(fmt::format("{} (price {}) gives the most speed for its price; of that, {}.",
                                      topic.analysis.cell(values.front().cell).device,
                                      format_count(values.front().price), listed(others)));
}

}  // namespace kl::answers
