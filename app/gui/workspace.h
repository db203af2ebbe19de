#pragma once

#include <QWidget>

#include "app/gui/session/session.h"

class QMenu;
class QSplitter;
class QTabWidget;

namespace kl::gui {

class Banner;
class BuffersPanel;
class ChartPanel;
class DevicesPanel;
class DiffPanel;
class EditorTabs;
class LaunchForm;
class LogsPanel;
class MatrixPanel;
class ProblemsPanel;
class ProfilePanel;
class SummaryBar;
class TuningPanel;

// The panels of an open project: the set-up on the left, source and generated code above, results below.
class Workspace : public QWidget {
public:
  Workspace(Session& session, EditorTabs& editors);

  // The actions belong to `owner`, so that their shortcuts work wherever the focus is.
  void fill_view_menu(QMenu& menu, QWidget* owner);
  void fill_results_menu(QMenu& menu, QWidget* owner);
  void fill_run_menu(QMenu& menu, QWidget* owner);
  void save_layout() const;
  void start_profile();
  void tune();

protected:
  void resizeEvent(QResizeEvent* event) override;

private:
  void make_setup();
  QWidget* make_upper_half();
  QWidget* make_lower_half();
  void reset_layout();
  void restore_layout();
  void bring_up(QWidget* panel, bool focus = true);
  void widen_matrix(int wanted);
  void explain_selected_cell();
  void show_worst_mismatch();
  void show_builds(const std::vector<BuildResult>& builds);
  void show_checks(const Experiment& experiment, const std::vector<CheckResult>& checks);

  Session& session_;
  EditorTabs& editors_;
  QSplitter *sides_, *halves_, *upper_, *lower_;
  QTabWidget *setup_, *views_;
  LaunchForm* launch_;
  DevicesPanel* devices_;
  QWidget* code_;
  SummaryBar* summary_;
  MatrixPanel* matrix_;
  ChartPanel* chart_;
  LogsPanel* logs_;
  DiffPanel* diff_;
  BuffersPanel* buffers_;
  ProblemsPanel* problems_;
  ProfilePanel* profile_;
  TuningPanel* tuning_;
  Banner *cell_banner_, *job_banner_;
  QString explained_;
};

}  // namespace kl::gui
