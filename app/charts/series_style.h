#pragma once

#include <qcustomplot.h>

#include "app/charts/theme.h"
#include "core/presentation/charts/chart.h"

namespace kl::charts {

// Sizes are in pixels, so that a chart has the same proportions on every paint device.
inline QFont chart_font(int pixels = 11, bool bold = false) {
  QFont font = QApplication::font();
  font.setPixelSize(pixels);
  font.setBold(bold);
  font.setStyleStrategy(QFont::PreferNoShaping);  // a search of a PDF would miss words with ligatures
  return font;
}

inline QColor bar_colour(const Series& series, const Theme& theme) {
  static constexpr double strengths[] = {1, 0.5, 0.25, 0.68, 0.12};
  const double strength = strengths[series.pattern % std::size(strengths)];
  return strength == 1 ? theme.shade(series.colour) : theme.tint(theme.shade(series.colour), strength);
}

inline QPen line_pen(const Series& series, const Theme& theme) {
  static constexpr Qt::PenStyle dashes[] = {Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
  return {theme.shade(series.colour), 1.8, dashes[series.pattern % std::size(dashes)]};
}

inline QCPScatterStyle marker(const Series& series, const Theme& theme, bool hollow = false) {
  static constexpr QCPScatterStyle::ScatterShape shapes[] = {
      QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare, QCPScatterStyle::ssTriangle,
      QCPScatterStyle::ssDiamond, QCPScatterStyle::ssTriangleInverted};
  const QColor colour = theme.shade(series.colour);
  return {shapes[series.pattern % std::size(shapes)], colour, hollow ? theme.base : colour, 7};
}

}  // namespace kl::charts
