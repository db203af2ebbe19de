#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/presentation/charts/chart.h"
#include "core/presentation/notes.h"
#include "core/presentation/table.h"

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

/// Logs or sources, side by side where the format has room.
struct Listings {
  std::vector<Note> items;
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
