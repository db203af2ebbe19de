#pragma once

#include <QString>
#include <filesystem>
#include <optional>
#include <vector>

namespace kl::gui {

class CodeView;

// What a profile knows of a line.
struct LineHeat {
  std::filesystem::path file;
  int line = 0;
  double share = 0;
  bool has_advice = false;
  QString note;  // for hovering
};

// The step of a trace that is on view.
struct LineValues {
  std::filesystem::path file;
  int line = 0;
  QString text;
};

// What is drawn over the editors: a bar in the margin for each line's cost, and values beside a line.
struct LineOverlay {
  std::vector<LineHeat> heat;
  std::optional<LineValues> step;

  LineOverlay part_for(const std::filesystem::path& file) const;
  // Makes room for the bars, or takes it back.
  void fit_margin(CodeView& view) const;
  void paint(CodeView& view) const;
  // Empty for a line that has none.
  QString note_at(int line) const;
};

}  // namespace kl::gui
