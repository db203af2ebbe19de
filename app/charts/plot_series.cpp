// Turns each form of chart into QCustomPlot's plottables.

#include <cmath>

#include "app/charts/overlay.h"
#include "app/charts/plot.h"
#include "app/charts/series_style.h"

namespace kl::charts {
namespace {

constexpr double row_fill = 0.78;   // the share of a row that its bars cover
constexpr double slot_fill = 0.86;  // the share of its slot in the row that one bar covers

size_t row_of(const ChartPoint& point) {
  return static_cast<size_t>(point.key);
}

}  // namespace

std::vector<int> Plot::bars_per_row() const {
  std::vector<int> counts(chart_.key.categories.size());
  for (const Series& series : chart_.series) {
    for (const ChartPoint& point : series.points) ++counts.at(row_of(point));
  }
  return counts;
}

QCPBars* Plot::new_bars(const Series& series, bool hollow, double thickness, double origin) {
  auto* bars = new QCPBars(yAxis, xAxis);
  bars->setWidth(thickness);
  bars->setBaseValue(origin);
  bars->setPen(QPen(theme_->shade(series.colour)));
  bars->setBrush(hollow ? QBrush(Qt::NoBrush) : QBrush(bar_colour(series, *theme_)));
  return bars;
}

// `points` are in the order of the plottable's data, which is that of their keys.
void Plot::add_error_bars(QCPAbstractPlottable& plottable, const std::vector<const ChartPoint*>& points,
                          const QColor& colour) {
  if (std::ranges::all_of(points, [](const ChartPoint* point) { return point->low == point->high; })) return;
  auto* errors = new QCPErrorBars(plottable.keyAxis(), plottable.valueAxis());
  errors->setDataPlottable(&plottable);
  errors->setPen(QPen(colour));
  errors->setWhiskerWidth(6);
  errors->setSymbolGap(0);
  for (const ChartPoint* point : points) {
    const bool none = point->low == point->high;
    errors->addData(none ? NAN : point->value - point->low, none ? NAN : point->high - point->value);
  }
}

void Plot::add_bars() {
  const std::vector<int> counts = bars_per_row();
  if (counts.empty()) return;
  const double slot = row_fill / std::max(std::ranges::max(counts), 1);
  const double thickness = slot * slot_fill;
  const double origin = chart_.value.log && chart_.bar_origin <= 0 ? left_end() : chart_.bar_origin;
  std::vector<int> placed(counts.size());
  for (const Series& series : chart_.series) {
    for (const bool hollow : {false, true}) {
      QCPBars* bars = nullptr;
      std::vector<const ChartPoint*> points;
      for (const ChartPoint& point : series.points) {
        if (point.doubtful != hollow) continue;
        if (!bars) bars = new_bars(series, hollow, thickness, origin);
        const double middle_slot = (counts[row_of(point)] - 1) / 2.0;
        const double y = point.key + slot * (placed[row_of(point)]++ - middle_slot);
        bars->addData(y, point.value - origin);
        points.push_back(&point);
        overlay_->add({&point, {origin, point.value}, {y - thickness / 2, y + thickness / 2}});
      }
      if (bars) add_error_bars(*bars, points, theme_->text);
    }
  }
}

void Plot::add_stacked_bars() {
  std::vector<double> totals(chart_.key.categories.size());
  for (const Series& series : chart_.series) {
    for (const ChartPoint& point : series.points)
      values_.upper = std::max(values_.upper, totals.at(row_of(point)) += point.value);
  }
  std::ranges::fill(totals, 0);
  const double origin = left_end();
  std::vector<QVector<double>> rows, ends;
  for (const Series& series : chart_.series) {
    rows.emplace_back();
    ends.emplace_back();
    for (const ChartPoint& point : series.points) {
      double& total = totals.at(row_of(point));
      overlay_->add({&point,
                     {std::max(total, origin), std::max(total + point.value, origin)},
                     {point.key - row_fill / 2, point.key + row_fill / 2}});
      total += point.value;
      if (total <= 0) continue;

      rows.back().push_back(point.key);
      ends.back().push_back(total - origin);
    }
  }
  // Each bar runs from the origin to its running total, the longest at the back. Unlike QCustomPlot's own
  // stacking, that also works on a log axis.
  for (size_t i = chart_.series.size(); i-- > 0;) {
    new_bars(chart_.series[i], false, row_fill, origin)->setData(rows[i], ends[i]);
  }
}

void Plot::add_strips() {
  for (const Series& series : chart_.series) {
    QVector<double> rows, values;
    for (const ChartPoint& point : series.points) {
      // Steps of the golden ratio spread the dots evenly over the row, the same way every time.
      const double spread = std::fmod(static_cast<double>(rows.size()) * 0.618034, 1) - 0.5;
      rows.push_back(point.key + spread * 0.6);
      values.push_back(point.value);
      overlay_->add({&point, {point.value, point.value}, {rows.back(), rows.back()}});
    }
    QColor colour = theme_->shade(series.colour);
    colour.setAlpha(150);
    QCPGraph* graph = addGraph(yAxis, xAxis);
    graph->setLineStyle(QCPGraph::lsNone);
    graph->setAdaptiveSampling(false);
    graph->setScatterStyle({marker(series, *theme_).shape(), QPen(Qt::transparent), colour, 5});
    graph->setData(rows, values);
  }
}

void Plot::add_lines() {
  for (const Series& series : chart_.series) {
    QCPGraph* graph = addGraph();
    graph->setPen(line_pen(series, *theme_));
    if (series.style == SeriesStyle::markers) graph->setLineStyle(QCPGraph::lsNone);
    if (series.style != SeriesStyle::line) graph->setScatterStyle(marker(series, *theme_));
    QCPGraph* hollow = nullptr;
    std::vector<const ChartPoint*> points;
    for (const ChartPoint& point : series.points) {
      if ((chart_.value.log && point.value <= 0) || (chart_.key.log && point.key <= 0)) continue;
      graph->addData(point.key, point.value);
      points.push_back(&point);
      overlay_->add({&point, {point.key, point.key}, {point.value, point.value}});
      if (!point.doubtful) continue;
      if (!hollow) {
        hollow = addGraph();
        hollow->setLineStyle(QCPGraph::lsNone);
        hollow->setScatterStyle(marker(series, *theme_, true));
      }
      hollow->addData(point.key, point.value);
    }
    add_error_bars(*graph, points, theme_->shade(series.colour));
  }
}

void Plot::add_tiles() {
  if (chart_.series.empty()) return;
  QCPRange range = values_;
  if (range.size() == 0) range.upper = range.lower * 1.01 + 1e-9;
  // The best value is always the brightest.
  const auto colour_at = [this](double share) {
    return scale_colour(chart_.higher_is_better ? share : 1 - share);
  };
  for (const Series& series : chart_.series) {
    for (const ChartPoint& point : series.points) {
      const double share = chart_.value.log ? std::log(std::max(point.value / range.lower, 1.0)) /
                                                  std::log(range.upper / range.lower)
                                            : (point.value - range.lower) / range.size();
      overlay_->add({&point,
                     {point.key - 0.5, point.key + 0.5},
                     {point.second_key - 0.5, point.second_key + 0.5},
                     colour_at(share)});
    }
  }

  QCPColorGradient gradient;
  for (int step = 0; step <= 8; ++step) gradient.setColorStopAt(step / 8.0, colour_at(step / 8.0));
  scale_ = new QCPColorScale(this);
  static_cast<QCPLayoutGrid*>(axisRect()->layout())->addElement(0, 1, scale_);
  scale_->setGradient(gradient);
  scale_->setBarWidth(10);
  scale_->setMinimumMargins({0, 6, 4, 40});
  scale_->setDataScaleType(chart_.value.log ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  scale_->setDataRange(range);
  set_up_axis(*scale_->axis(), chart_.value);
  scale_->axis()->grid()->setVisible(false);
}

}  // namespace kl::charts
