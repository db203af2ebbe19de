#pragma once

#include <QColor>

#include "core/presentation/table.h"

namespace kl::charts {

// The colours of the window and of charts. Reports always use the light theme.
struct Theme {
  bool dark = false;
  QColor window, base, alternate, border, grid;
  QColor text, muted, accent, selection;
  QColor good, warning, bad;

  QColor shade(const Colour& colour) const { return dark ? colour.dark : colour.light; }
  QColor ink(Tone tone) const;
  // `colour` thinned with the background, for use behind text.
  QColor tint(const QColor& colour, double strength = 0.16) const;
};

const Theme& light_theme();
const Theme& dark_theme();

// A perceptually even scale from dark violet (0) to yellow (1), for heat maps and pictures of buffers.
QRgb scale_colour(double position);

}  // namespace kl::charts
