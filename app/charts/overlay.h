#pragma once

#include <qcustomplot.h>

#include "app/charts/theme.h"
#include "core/presentation/charts/chart.h"

namespace kl::charts {

// Where a point was drawn, in the coordinates of the axes. A dot has empty ranges.
struct Spot {
  const ChartPoint* point;
  QCPRange x, y;
  QColor tile;  // valid for a heat map's tile
};

// What lies over the plotted data: tiles, value labels, guides and the selection's outline. A label that
// has no room is left out; its tooltip remains.
class Overlay : public QCPLayerable {
public:
  explicit Overlay(QCustomPlot* plot) : QCPLayerable(plot, "legend") {}

  // Both must outlive their use here. Forgets the spots.
  void set_chart(const Chart& chart, const Theme& theme);
  void add(const Spot& spot) { spots_.push_back(spot); }
  void select(std::vector<size_t> cells) { selected_ = std::move(cells); }
  const std::vector<Spot>& spots() const { return spots_; }
  QRectF pixels(const Spot& spot) const;

protected:
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
  QRect clipRect() const override { return parentPlot()->axisRect()->rect(); }
  void draw(QCPPainter* painter) override;

private:
  void draw_label(QCPPainter& painter, const Spot& spot, std::vector<QRectF>& taken) const;
  void draw_guide(QCPPainter& painter, const Guide& guide, std::vector<QRectF>& taken) const;

  const Chart* chart_ = nullptr;
  const Theme* theme_ = nullptr;
  std::vector<Spot> spots_;
  std::vector<size_t> selected_;
};

}  // namespace kl::charts
