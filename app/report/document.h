#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/presentation/charts/chart.h"

/// A report before it has a format. Every text in it is plain: each writer escapes what its format needs.
namespace kl::report {

struct Heading {
  int level = 1;  ///< 1 for a section, 2 for a part of one.
  std::string text;
};

struct Paragraph {
  std::string text;
  bool note = false;  ///< Small print.
};

struct List {
  std::vector<std::string> items;
  bool warning = false;
};

enum class Tone { plain, good, bad, muted };

struct Entry {
  std::string text;
  Tone tone = Tone::plain;
  std::optional<Colour> colour;  ///< Of the bar if there is one, else of a dot before the text.
  double bar = 0;  ///< The part of the column's width, up to 1, that a bar behind the text fills.
};

struct Column {
  std::string title;
  bool numeric = false;  ///< Aligned right, and never wrapped.
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Entry>> rows;
};

struct Listing {
  std::string title;
  std::string text;
};

/// Logs or sources, side by side where the format has room.
struct Listings {
  std::vector<Listing> items;
  bool folded = false;  ///< Starts closed on a screen.
};

using Block = std::variant<Heading, Paragraph, List, Table, Chart, Listings>;

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Block> blocks;
};

/// Draws a chart as an SVG file's text. Empty where there is no Qt.
using DrawChart = std::function<std::string(const Chart&)>;

inline constexpr std::string_view charts_missing =
    "The charts are left out: they are drawn by kernel-lab-gui, which is not part of this installation.";

}  // namespace kl::report
