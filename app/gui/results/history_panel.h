#pragma once

#include <QWidget>

#include "app/gui/support/background.h"
#include "core/formats/history.h"
#include "core/model/results.h"

class QTableView;

namespace kl::gui {

class EditorTabs;
class EmptyState;
class HistoryModel;
struct Session;

// Every run of the open file: what changed before it, and what that gained.
class HistoryPanel : public QWidget {
public:
  // `show_diff` is given two titles and two texts, the older first.
  using ShowDiff =
      std::function<void(const QString&, const std::string&, const QString&, const std::string&)>;
  HistoryPanel(Session& session, EditorTabs& editors, ShowDiff show_diff);

private:
  void reload(bool show_latest);
  void load_pinned();
  // Newest first.
  std::vector<HistoryEntry> selected() const;
  void show_run(const HistoryEntry& entry);
  void toggle_pin();
  void diff();
  void restore();
  void restore_files(const Experiment& experiment);
  void remove();
  void fail(const QString& message);

  Session& session_;
  EditorTabs& editors_;
  ShowDiff show_diff_;
  HistoryModel* model_;
  QTableView* table_;
  EmptyState* state_;
  Background list_job_, pin_job_, file_job_;
};

}  // namespace kl::gui
