#pragma once

#include <QWidget>
#include <functional>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace kl::gui {

class CodeView;

// Find, replace and go to line, under the editor.
class FindBar : public QWidget {
public:
  enum class Mode { find, replace, line };

  // `editor` gives the view to act on, or null.
  explicit FindBar(std::function<CodeView*()> editor);

  void open(Mode mode);
  void find_next(bool forward);

protected:
  bool event(QEvent* event) override;

private:
  void search(long from, bool forward);
  bool find_between(CodeView& view, long from, long to) const;
  long replace_target(CodeView& view) const;
  void replace_one();
  void replace_all();
  void leave();

  std::function<CodeView*()> editor_;
  QLineEdit *pattern_, *replacement_, *line_;
  QCheckBox *match_case_, *regex_;
  QLabel* outcome_;
  QWidget *find_row_, *replace_row_;
};

}  // namespace kl::gui
