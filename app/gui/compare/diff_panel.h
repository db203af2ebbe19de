#pragma once

#include "app/gui/compare/selection_panel.h"
#include "app/gui/editor/lexers.h"

class QComboBox;
class QLabel;

namespace kl::gui {

class CodeView;
class ElidedLabel;
class EmptyState;

// The name of a listing's language in a menu.
QString listing_caption(CodeLanguage language);

// Two texts side by side with their differences shaded: the selected cells' generated code, or two versions
// of a source.
class DiffPanel : public SelectionPanel {
public:
  explicit DiffPanel(ResultsStore& results);

  // Stays until the selection changes.
  void show_sources(const QString& left_title, const std::string& left, const QString& right_title,
                    const std::string& right);

private:
  struct Aligned;

  void refresh() override;
  void compare(const std::function<std::array<std::string, 2>()>& texts, const std::array<QString, 2>& titles,
               Language language);
  void show_aligned(Aligned aligned);
  void step(bool forward);

  std::array<CodeView*, 2> views_;
  std::array<ElidedLabel*, 2> titles_;
  std::array<std::shared_ptr<const Build>, 2> shown_;
  std::vector<int> changes_;  // the first line of each run of changed ones
  QComboBox *language_, *other_;
  QLabel* summary_;
  EmptyState* state_;
  Background job_;
};

}  // namespace kl::gui
