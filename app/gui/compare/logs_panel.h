#pragma once

#include "app/gui/compare/selection_panel.h"
#include "app/gui/compare/text_columns.h"
#include "core/run/lab.h"

class QComboBox;

namespace kl::gui {

class EmptyState;
struct Session;

// Build logs side by side: the selected cells', or those of the last Build or Check.
class LogsPanel : public SelectionPanel {
public:
  explicit LogsPanel(Session& session);

  void show_builds(const std::vector<BuildResult>& builds);
  void show_checks(const Experiment& experiment, const std::vector<CheckResult>& checks);

private:
  struct Group {
    QString name;
    std::string source;  // what drivers' own names for the program stand for
    std::vector<TextColumn> columns;
    QStringList failed_on;
  };

  void refresh() override;
  void show_groups(std::vector<Group> groups);

  Session& session_;
  std::vector<Group> groups_;
  QComboBox* chooser_;
  TextColumns* columns_;
  EmptyState* state_;
};

// What the selected cells' kernels printed.
class OutputPanel : public SelectionPanel {
public:
  explicit OutputPanel(ResultsStore& results);

private:
  void refresh() override;

  TextColumns* columns_;
  EmptyState* state_;
};

}  // namespace kl::gui
