#pragma once

#include "app/gui/compare/selection_panel.h"

namespace kl::gui {

class EmptyState;
class FactTable;

// Everything measured about the selected cells: times, rates, errors, resource use and launch costs.
class DetailsPanel : public SelectionPanel {
public:
  explicit DetailsPanel(ResultsStore& results);

private:
  void refresh() override;

  FactTable* table_;
  EmptyState* state_;
};

}  // namespace kl::gui
