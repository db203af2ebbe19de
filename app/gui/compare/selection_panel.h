#pragma once

#include <QWidget>

#include "app/gui/session/results_store.h"

namespace kl::gui {

// A panel about the selected cells. While it is hidden it does no work.
class SelectionPanel : public QWidget {
protected:
  explicit SelectionPanel(ResultsStore& results);

  virtual void refresh() = 0;
  // The selection or, when that is one cell, that cell's launch on every device. Empty without results.
  Cells side_by_side() const;
  // For a panel that has just been given something else to show.
  void mark_fresh() { stale_ = false; }
  void showEvent(QShowEvent* event) override;

  ResultsStore& results_;

private:
  bool stale_ = true;
};

}  // namespace kl::gui
