#pragma once

#include <Qsci/qsciscintilla.h>

#include <string>
#include <string_view>
#include <vector>

#include "app/gui/editor/lexers.h"

namespace kl::gui {

// Themed, highlighted text: read-only unless a subclass says otherwise. Lines count from 1.
class CodeView : public QsciScintilla {
public:
  // Backgrounds for whole lines. `band` and those after it tie source lines to their instructions.
  enum Shade { band = 0, band_count = 6, removed = band_count, added, absent, linked, shade_count };

  explicit CodeView(Language language);

  // The document's own bytes, which need not be UTF-8.
  std::string bytes() const;
  // Replaces the text and forgets the undo history.
  void set_bytes(std::string_view bytes);
  void set_language(Language language);
  Language language() const { return language_; }

  int cursor_line() const;
  void go_to(int line, int column = 1);
  // Scrolls only if the line is out of sight.
  void reveal(int line);
  // One entry a line: its Shade, or -1. They are applied as lines come into view, so any number is cheap.
  void set_shades(std::vector<int> shades);
  // Written in the margin in place of the lines' own numbers; 0 leaves a line blank.
  void set_numbers(std::vector<int> numbers);
  // Marks the lines that belong to the cursor of another view.
  void set_linked(const std::vector<int>& lines);
  static int band_of(int source_line) { return band + source_line % band_count; }

protected:
  virtual void apply_theme();
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

private:
  void fit_margin();

  Language language_;
  int largest_number_ = 0;
  std::vector<int> pending_shades_, pending_numbers_;
};

}  // namespace kl::gui
