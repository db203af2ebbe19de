#pragma once

#include <qcustomplot.h>

#include "app/charts/theme.h"
#include "core/presentation/charts/chart.h"

namespace kl::charts {

// The title, subtitle and legend. QCustomPlot's own elements neither wrap nor elide.
class Heading : public QCPLayoutElement {
public:
  explicit Heading(QCustomPlot* plot) : QCPLayoutElement(plot) {}

  // Both must outlive their use here.
  void set_chart(const Chart& chart, const Theme& theme);
  int height_for(int width) const { return lay_out({0, 0, width, 0}, nullptr); }

protected:
  void draw(QCPPainter* painter) override { lay_out(outerRect(), painter); }

private:
  // Returns the height used, and paints if there is a painter.
  int lay_out(const QRect& area, QCPPainter* painter) const;
  void draw_swatch(QCPPainter& painter, const Series& series, const QRectF& box) const;

  const Chart* chart_ = nullptr;
  const Theme* theme_ = nullptr;
};

}  // namespace kl::charts
