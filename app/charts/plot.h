#pragma once

#include <qcustomplot.h>

#include <functional>

#include "app/charts/theme.h"
#include "core/presentation/charts/chart.h"

namespace kl::charts {

class Heading;
class Overlay;
struct Spot;

// Draws a Chart. Dragging or Ctrl+wheel zooms, a double click zooms out, and points have tooltips.
class Plot : public QCustomPlot {
public:
  // Heights of one bar with its gap, in pixels.
  static constexpr int tight_bar = 16, roomy_bar = 24;

  Plot();

  void set_chart(Chart chart, const Theme& theme);
  const Chart& chart() const { return chart_; }
  // Outlines the points of these cells.
  void select(std::vector<size_t> cells);
  void zoom(double factor, std::optional<QPointF> centre = {});
  void reset_zoom();

  // The height at which each bar gets `bar` pixels.
  int height_for_rows(int width, int bar) const;
  // Lays out the heading and the ranges for a picture of this size.
  void fit_to(QSize size);
  // Where a cell's point is, in pixels.
  std::optional<QPoint> position_of(size_t cell) const;

  std::function<void(size_t cell)> on_cell_clicked;

protected:
  bool event(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent*) override { reset_zoom(); }

private:
  bool in_rows() const { return chart_.form != ChartForm::lines && chart_.form != ChartForm::heat_map; }
  std::vector<int> bars_per_row() const;
  void set_up_axis(QCPAxis& axis, const Axis& description, const QVector<double>& ticks = {});
  void add_bars();
  void add_stacked_bars();
  void add_strips();
  void add_lines();
  void add_tiles();
  QCPBars* new_bars(const Series& series, bool hollow, double thickness, double origin);
  void add_error_bars(QCPAbstractPlottable& plottable, const std::vector<const ChartPoint*>& points,
                      const QColor& colour);
  // Where the value axis of a chart in rows starts. A log axis has no zero, so its bars start here.
  double left_end() const;
  void fit_ranges(int width);
  const Spot* spot_at(QPointF position) const;

  Chart chart_;
  const Theme* theme_ = &light_theme();
  Heading* heading_;
  Overlay* overlay_;
  QCPColorScale* scale_ = nullptr;
  QCPRange keys_, values_;  // of the data
  bool zoomed_ = false;
  QPoint pressed_at_;
  QRubberBand* band_;
};

}  // namespace kl::charts
