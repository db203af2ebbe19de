#pragma once

#include <QScrollArea>
#include <functional>
#include <string>

#include "core/presentation/colour.h"

class QHBoxLayout;

namespace kl::gui {

struct TextColumn {
  QString title;
  Colour colour;
  QString subtitle;
  std::string text;

  bool operator==(const TextColumn&) const = default;
};

// Logs side by side, each under its device's name.
class TextColumns : public QScrollArea {
public:
  TextColumns();

  void set_columns(const std::vector<TextColumn>& columns);

  // A line was clicked, or Enter was pressed on it.
  std::function<void(size_t column, const std::string& line)> on_line;

private:
  class Pane;

  QHBoxLayout* row_;
  std::vector<Pane*> panes_;
};

}  // namespace kl::gui
