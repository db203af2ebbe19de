#include "app/charts/theme.h"

#include <algorithm>
#include <array>

namespace kl::charts {
namespace {

QRgb blend(QRgb from, QRgb to, double share) {
  const auto mix = [share](int a, int b) { return static_cast<int>(a + (b - a) * share); };
  return qRgb(mix(qRed(from), qRed(to)), mix(qGreen(from), qGreen(to)), mix(qBlue(from), qBlue(to)));
}

}  // namespace

QColor Theme::tint(const QColor& colour, double strength) const {
  return blend(base.rgb(), colour.rgb(), dark ? strength * 1.3 : strength);
}

QColor Theme::ink(Tone tone) const {
  const std::array by_tone{text, muted, good, warning, bad};
  return by_tone.at(static_cast<size_t>(tone));
}

const Theme& light_theme() {
  static const Theme theme{.dark = false,
                           .window = 0xf3f4f6,
                           .base = 0xffffff,
                           .alternate = 0xf8f9fb,
                           .border = 0xd3d7de,
                           .grid = 0xe8eaee,
                           .text = 0x1d232b,
                           .muted = 0x5f6875,
                           .accent = 0x0b63c4,
                           .selection = 0xd3e5fa,
                           .good = 0x147a4b,
                           .warning = 0x9a6200,
                           .bad = 0xc22f2f};
  return theme;
}

const Theme& dark_theme() {
  static const Theme theme{.dark = true,
                           .window = 0x262a31,
                           .base = 0x1b1e24,
                           .alternate = 0x20242b,
                           .border = 0x3d434d,
                           .grid = 0x2e333b,
                           .text = 0xe0e4ea,
                           .muted = 0x9aa3b0,
                           .accent = 0x62aaf7,
                           .selection = 0x27466b,
                           .good = 0x56c792,
                           .warning = 0xe5b04f,
                           .bad = 0xf47c78};
  return theme;
}

QRgb scale_colour(double position) {
  static constexpr std::array<QRgb, 5> viridis = {0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725};
  const double scaled = std::clamp(position, 0.0, 1.0) * (viridis.size() - 1);
  const size_t stop = std::min(static_cast<size_t>(scaled), viridis.size() - 2);
  return blend(viridis[stop], viridis[stop + 1], scaled - static_cast<double>(stop));
}

}  // namespace kl::charts
