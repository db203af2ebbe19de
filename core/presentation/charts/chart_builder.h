#pragma once

#include <string>

#include "core/analysis/analysis.h"
#include "core/presentation/charts/charts.h"

/// The parts of make_chart(). Each fills in a chart whose kind is set, or leaves it without series.
namespace kl::charting {

/// A request with its defaults settled.
struct Builder {
  const Analysis& analysis;
  ChartRequest request;
  std::size_t focus;
  Cells problem;  ///< The timed cells of the focus's problem.

  /// The axis of the request's metric.
  void set_value_axis(Chart& chart) const;
  double in_metric(std::size_t cell, double nanoseconds) const;
  /// A cell's median and interval in the request's metric, with its label and tooltip.
  ChartPoint point(std::size_t cell, double key) const;
  /// A point that stands for `cell` with some other figure.
  ChartPoint point(std::size_t cell, double key, double value, Unit unit) const;

  /// The fastest of each group, or a cell that is not sound where the group has no better.
  Cells representatives(const Cells& cells, Facets facets) const;
  Cells with_launch_costs() const;
  /// The series of the cell's device, which is added if need be.
  Series& device_series(Chart& chart, std::size_t cell) const;
  /// A new series in the colour of the cell's device, with the next free pattern.
  Series& add_series(Chart& chart, std::size_t cell, std::string name) const;
  /// Adds a category to the key axis, and returns its coordinate.
  static double add_row(Chart& chart, std::string label);
  static void add_note(Chart& chart, const std::string& note);
  /// Keeps the first `most`, and says so in the subtitle.
  template <class T>
  static void limit(std::vector<T>& items, std::size_t most, Chart& chart) {
    if (items.size() <= most) return;
    add_note(chart, "showing " + std::to_string(most) + " of " + std::to_string(items.size()));
    items.resize(most);
  }
};

void devices(const Builder& builder, Chart& chart);
void flag_effect(const Builder& builder, Chart& chart);
void distribution(const Builder& builder, Chart& chart);
void breakdown(const Builder& builder, Chart& chart);
void portability(const Builder& builder, Chart& chart);
void launch_cost(const Builder& builder, Chart& chart);

void sweep(const Builder& builder, Chart& chart);
void heat_map(const Builder& builder, Chart& chart);
void scaling(const Builder& builder, Chart& chart);
void roofline(const Builder& builder, Chart& chart);
void launch_rate(const Builder& builder, Chart& chart);
void transfers(const Builder& builder, Chart& chart);

}  // namespace kl::charting
