#pragma once

#include <QWidget>
#include <functional>

#include "app/gui/session/problem.h"
#include "app/gui/support/background.h"

class QTreeWidget;

namespace kl::gui {

class EditorTabs;
class EmptyState;
struct Session;

// Gathers what the live compiler, the drivers and the watched run say, lists it, and hands it to the editors.
class ProblemsPanel : public QWidget {
public:
  // `counted` is told the number of errors and warnings.
  ProblemsPanel(Session& session, EditorTabs& editors, std::function<void(int)> counted);

  // Goes to the line of the next problem.
  void show_next();

private:
  void collect_from_results();
  void refresh();
  void show_problem(int row);

  Session& session_;
  EditorTabs& editors_;
  std::function<void(int)> counted_;
  // These are about the text that was built, so they go when it is edited.
  std::vector<Problem> from_drivers_, from_check_;
  std::vector<Problem> shown_;
  QTreeWidget* list_;
  EmptyState* state_;
  Background job_;
};

}  // namespace kl::gui
