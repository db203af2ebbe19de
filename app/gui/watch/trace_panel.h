#pragma once

#include <QWidget>

#include "core/model/experiment.h"
#include "core/model/findings.h"

class QLineEdit;
class QTabWidget;
class QTableView;

namespace kl::gui {

class EditorTabs;
class ElidedLabel;
class EmptyState;
class RowsModel;
struct Session;

// One work-item's steps. The one on view is marked in the editor, with its values beside it.
class TracePanel : public QWidget {
public:
  TracePanel(Session& session, EditorTabs& editors);

private:
  void trace_typed();
  void adopt(Experiment experiment, Trace trace);
  void show_step(int step);
  // By one step, or as far as the next barrier, in either direction.
  void move(int direction, bool to_barrier);

  Session& session_;
  EditorTabs& editors_;
  Experiment experiment_;
  Trace trace_;
  QLineEdit* item_;
  ElidedLabel* title_;
  QTableView *steps_, *variables_, *local_;
  RowsModel *step_rows_, *variable_rows_, *local_rows_;
  QTabWidget* memories_;
  EmptyState* state_;
};

}  // namespace kl::gui
