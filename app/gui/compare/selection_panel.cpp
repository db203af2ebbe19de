#include "app/gui/compare/selection_panel.h"

namespace kl::gui {

SelectionPanel::SelectionPanel(ResultsStore& results) : results_(results) {
  connect(&results_, &ResultsStore::selection_changed, this, [this] {
    stale_ = !isVisible();
    if (!stale_) refresh();
  });
}

Cells SelectionPanel::side_by_side() const {
  if (results_.selection().size() != 1) return results_.selection();
  const Analysis& analysis = results_.outcome()->analysis;
  return analysis.matching(analysis.cells_of(results_.experiment()), results_.selection().front(),
                           facet::all & ~facet::device);
}

void SelectionPanel::showEvent(QShowEvent* event) {
  QWidget::showEvent(event);
  if (std::exchange(stale_, false)) refresh();
}

}  // namespace kl::gui
