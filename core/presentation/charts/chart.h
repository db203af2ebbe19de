#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/presentation/colour.h"
#include "core/support/units.h"

namespace kl {

/// What a chart is about.
enum class ChartKind {
  devices,
  flag_effect,
  distribution,
  sweep,
  heat_map,
  scaling,
  breakdown,
  roofline,
  portability,
  launch_cost,
  launch_rate,
  transfers
};

/// How a chart is drawn. The first three have one row per category, first on top, and run left to right, so
/// that long device names fit.
enum class ChartForm {
  bars,          ///< A row's bars stand side by side, for the series that have a point in it.
  stacked_bars,  ///< A row's bars stand end to end, in the order of the series.
  strips,        ///< A row has one dot per point.
  lines,         ///< `key` is horizontal and numeric (or categories, if it has them), `value` is vertical.
  heat_map,      ///< `key` (horizontal) by `second_key` (vertical), both categories; `value` is the colour.
};

struct Axis {
  std::string label;
  Unit unit = Unit::none;  ///< Ticks are written with format_value().
  bool log = false;        ///< The scale to start with.
  /// When not empty, a point's coordinate on this axis is an index into it.
  std::vector<std::string> categories;
};

struct ChartPoint {
  double key = 0;
  double second_key = 0;
  double value = 0;
  double low = 0;  ///< The ends of the error bar. Both equal `value` when there is none.
  double high = 0;
  std::optional<std::size_t> cell;  ///< An index into Results::cells.
  bool doubtful = false;            ///< The cell is not sound: draw it hollow.
  std::string label;                ///< Short text beside the bar or in the tile, such as "1.25 ms".
  std::string tooltip;              ///< Plain text, never markup.
};

enum class SeriesStyle { line_and_markers, markers, line };

struct Series {
  std::string name;  ///< For the legend. An unnamed series stays out of it.
  Colour colour;
  /// Tells apart series of one colour: 0 is solid, others pick a dash pattern, a marker and a bar's shade.
  std::size_t pattern = 0;
  SeriesStyle style = SeriesStyle::line_and_markers;  ///< For ChartForm::lines.
  std::vector<ChartPoint> points;                     ///< In order of `key`.
};

/// A labelled line across the chart, such as "no change" at a ratio of 1, or a crossover.
struct Guide {
  bool on_key_axis = false;
  double position = 0;
  std::string label;
};

/// All that is needed to draw a chart. Every text is plain, and every value is finite and positive or zero.
struct Chart {
  ChartKind kind = ChartKind::devices;
  ChartForm form = ChartForm::bars;
  std::string title;
  std::string subtitle;  ///< What is held fixed, and what was left out. For an empty chart, how to fill it.
  Axis key;
  Axis second_key;
  Axis value;
  bool higher_is_better = false;
  double bar_origin = 0;  ///< Where bars start: 1 for ratios.
  std::vector<Series> series;
  std::vector<Guide> guides;
};

}  // namespace kl
