#pragma once

// Charts as pictures. These need a QApplication, which may be on the offscreen platform, and its thread.

#include <QRect>
#include <string>

#include "app/charts/theme.h"
#include "core/presentation/charts/chart.h"

class QPainter;

namespace kl::charts {

// A size, `width` wide, at which every row and label of the chart has room.
QSize natural_size(const Chart& chart, int width = 760);

// Draws with vectors. One unit of `area` is one screen pixel, so scale the painter for a printer.
void paint(QPainter& painter, const QRect& area, const Chart& chart, const Theme& theme = light_theme());

// Each returns the bytes of a file. A PNG has two pixels for each unit of `size`.
std::string render_svg(const Chart& chart, QSize size, const Theme& theme = light_theme());
std::string render_png(const Chart& chart, QSize size, const Theme& theme = light_theme());
std::string render_pdf(const Chart& chart, QSize size, const Theme& theme = light_theme());

}  // namespace kl::charts
