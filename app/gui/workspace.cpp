#include "app/gui/workspace.h"

#include <QtWidgets>

#include "app/gui/buffers/buffers_panel.h"
#include "app/gui/compare/code_panel.h"
#include "app/gui/compare/details_panel.h"
#include "app/gui/compare/diff_panel.h"
#include "app/gui/compare/logs_panel.h"
#include "app/gui/editor/editor_tabs.h"
#include "app/gui/results/chart_panel.h"
#include "app/gui/results/history_panel.h"
#include "app/gui/results/matrix_panel.h"
#include "app/gui/results/problems_panel.h"
#include "app/gui/results/summary_bar.h"
#include "app/gui/results/tuning_panel.h"
#include "app/gui/setup/devices_panel.h"
#include "app/gui/setup/flags_form.h"
#include "app/gui/setup/launch_form.h"
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "app/gui/watch/profile_panel.h"
#include "app/gui/watch/trace_panel.h"
#include "core/presentation/marks.h"

namespace kl::gui {
namespace {

void add_page(QTabWidget& tabs, QWidget* page, const QString& title, const QString& help) {
  tabs.setTabToolTip(tabs.addTab(page, title), help);
}

}  // namespace

Workspace::Workspace(Session& session, EditorTabs& editors)
    : session_(session), editors_(editors), halves_(make_splitter(Qt::Vertical, "halves")) {
  make_setup();
  halves_->addWidget(make_upper_half());
  halves_->addWidget(make_lower_half());
  sides_ = make_splitter(Qt::Horizontal, "sides");
  sides_->addWidget(setup_);
  sides_->addWidget(halves_);
  sides_->setStretchFactor(1, 1);
  column_in(this)->addWidget(sides_);
  reset_layout();
  restore_layout();

  connect(&session_.results, &ResultsStore::selection_changed, this, &Workspace::explain_selected_cell);
  connect(&session_.results, &ResultsStore::changed, this,
          [this] { session_.project.show_stored(session_.results.experiment()); });
  connect(&session_.runner, &Runner::built, this,
          [this](const auto&, const auto& builds) { show_builds(builds); });
  connect(&session_.runner, &Runner::checked, this, &Workspace::show_checks);
  connect(&session_.runner, &Runner::progressed, this, [this] {
    if (session_.runner.busy()) job_banner_->hide();
  });
  connect(&session_.runner, &Runner::noted, this,
          [this](const QString& text) { job_banner_->show_message(Banner::Tone::note, text); });
  connect(&session_.project, &Project::opened, job_banner_, &Banner::hide);
}

void Workspace::make_setup() {
  setup_ = new QTabWidget;
  setup_->setObjectName("setup");
  setup_->setMinimumWidth(280);
  add_page(*setup_, launch_ = new LaunchForm(session_.project, [this] { session_.runner.try_launch(); }),
           "Launch", "Sizes, arguments, buffers and sweeps");
  add_page(*setup_, new FlagsForm(session_.project), "Flags", "The flag sets to compare");
  add_page(*setup_, devices_ = new DevicesPanel(session_.engine), "Devices", "The devices to run on");
}

QWidget* Workspace::make_upper_half() {
  upper_ = make_splitter(Qt::Horizontal, "sources");
  upper_->addWidget(&editors_);
  upper_->addWidget(code_ = new CodePanel(session_, editors_));
  upper_->setStretchFactor(0, 3);
  upper_->setStretchFactor(1, 2);
  return upper_;
}

QWidget* Workspace::make_lower_half() {
  views_ = new QTabWidget;
  views_->setObjectName("views");
  views_->setMinimumWidth(360);
  add_page(*views_, chart_ = new ChartPanel(session_.results), "Chart", "The results as charts");
  add_page(*views_, logs_ = new LogsPanel(session_), "Logs", "Build logs, side by side");
  add_page(*views_, diff_ = new DiffPanel(session_.results), "Diff", "Two cells' generated code, compared");
  add_page(*views_, new DetailsPanel(session_.results), "Details", "Times, errors and resource use");
  add_page(*views_, new OutputPanel(session_.results), "Printed", "The kernels' printf output");
  add_page(*views_, buffers_ = new BuffersPanel(session_), "Buffers", "Outputs as numbers and pictures");
  add_page(*views_,
           new HistoryPanel(session_, editors_,
                            [this](const auto&... sides) {
                              diff_->show_sources(sides...);
                              bring_up(diff_);
                            }),
           "History", "Earlier runs and what each edit gained");
  problems_ = new ProblemsPanel(session_, editors_, [this](int count) {
    views_->setTabText(views_->indexOf(problems_),
                       count > 0 ? QString("Problems (%1)").arg(count) : "Problems");
  });
  add_page(*views_, problems_, "Problems", "Errors, warnings, findings and the vectoriser's remarks");
  add_page(*views_, profile_ = new ProfilePanel(session_, editors_), "Profile",
           "What each line costs, and what to change");
  auto* trace = new TracePanel(session_, editors_);
  add_page(*views_, trace, "Trace", "One work-item, step by step");
  connect(&session_.runner, &Runner::profiled, this, [this] { bring_up(profile_, false); });
  connect(&session_.runner, &Runner::traced, this, [this, trace] { bring_up(trace); });
  add_page(*views_, tuning_ = new TuningPanel(session_), "Tuning", "The fastest settings, and what mattered");

  lower_ = make_splitter(Qt::Horizontal, "lower");
  lower_->addWidget(matrix_ = new MatrixPanel(session_.results, [this](int width) { widen_matrix(width); }));
  lower_->addWidget(views_);
  auto* rule = new QFrame;
  rule->setObjectName("rule");
  rule->setFixedHeight(1);
  auto* half = new QWidget;
  QVBoxLayout* column = column_in(half);
  column->addWidget(job_banner_ = new Banner("job_banner"));
  column->addWidget(summary_ = new SummaryBar(session_));
  column->addWidget(rule);
  column->addWidget(lower_, 1);
  column->addWidget(cell_banner_ = new Banner("cell_banner"));
  return half;
}

void Workspace::widen_matrix(int wanted) {
  const int width = std::min(wanted, lower_->width() - views_->minimumWidth());
  if (lower_->orientation() == Qt::Horizontal && width > matrix_->width())
    lower_->setSizes({width, lower_->width() - lower_->handleWidth() - width});
}

void Workspace::resizeEvent(QResizeEvent* event) {
  constexpr int width_for_two_columns = 1200;
  lower_->setOrientation(width() < width_for_two_columns ? Qt::Vertical : Qt::Horizontal);
  QWidget::resizeEvent(event);
}

void Workspace::reset_layout() {
  for (QWidget* panel : std::initializer_list<QWidget*>{upper_, setup_, code_}) panel->setHidden(false);
  halves_->setSizes({4500, 5500});
  sides_->setSizes({300, 1060});
  upper_->setSizes({660, 400});
  lower_->setSizes({4500, 5500});
}

void Workspace::restore_layout() {
  for (QSplitter* splitter : {sides_, halves_, upper_, lower_})
    splitter->restoreState(preference("layout/" + splitter->objectName()).toByteArray());
  setup_->setHidden(preference("layout/setup_hidden").toBool());
  code_->setHidden(preference("layout/code_hidden").toBool());
}

void Workspace::save_layout() const {
  for (const QSplitter* splitter : {sides_, halves_, upper_, lower_})
    set_preference("layout/" + splitter->objectName(), splitter->saveState());
  set_preference("layout/setup_hidden", setup_->isHidden() && !upper_->isHidden());
  set_preference("layout/code_hidden", code_->isHidden());
}

void Workspace::bring_up(QWidget* panel, bool focus) {
  for (QTabWidget* tabs : {setup_, views_}) {
    if (tabs->indexOf(panel) < 0) continue;
    tabs->setCurrentWidget(panel);
    tabs->show();
  }
  if (upper_->isAncestorOf(panel)) upper_->show();
  panel->show();
  if (!focus) return;
  QWidget* first = panel;
  // A form takes no focus itself: its first field does.
  if (!panel->focusProxy() && panel->focusPolicy() == Qt::NoFocus) {
    const QList<QWidget*> children = panel->findChildren<QWidget*>();
    const auto field = std::ranges::find_if(children, [](QWidget* child) {
      return child->isVisible() && child->isEnabled() && (child->focusPolicy() & Qt::TabFocus);
    });
    if (field != children.end()) first = *field;
  }
  first->setFocus(Qt::ShortcutFocusReason);
}

void Workspace::fill_view_menu(QMenu& menu, QWidget* owner) {
  const auto go = [&](const QString& text, const QString& keys, const QString& help,
                      const std::function<QWidget*()>& panel) {
    menu.addAction(make_action(owner, {"", text, keys, help}, [this, panel] {
      if (isVisible() && panel()) bring_up(panel());
    }));
  };
  const auto go_to_pages = [&](QTabWidget* tabs, const QString& modifier, int first_number) {
    for (int i = 0; i < tabs->count(); ++i) {
      // There are more pages than digits.
      const QString keys =
          modifier + (tabs->widget(i) == tuning_ ? QString("U") : QString::number((first_number + i) % 10));
      go(tabs->tabText(i), keys, tabs->tabToolTip(i), [tabs, i] { return tabs->widget(i); });
      tabs->setTabToolTip(i, tabs->tabToolTip(i) + " (" + keys + ")");
    }
  };
  go_to_pages(setup_, "Ctrl+", 1);
  go("Editor", "Ctrl+4", "The source", [this] { return editors_.current(); });
  go("Generated Code", "Ctrl+5", "The selected cell's assembly, IR or PTX", [this] { return code_; });
  go("Matrix", "Ctrl+6", "The results matrix", [this] { return matrix_; });
  menu.addSeparator();
  go_to_pages(views_, "Alt+", 1);
  menu.addSeparator();
  const auto toggle = [&](const ActionSpec& spec, QWidget* panel) {
    menu.addAction(make_action(owner, spec, [panel] { panel->setHidden(!panel->isHidden()); }));
  };
  toggle({"toggle_setup", "Show or Hide the Set-up", "F9",
          "Give the other panels the set-up's room, or give it back"},
         setup_);
  toggle({"toggle_code", "Show or Hide Generated Code", "F10",
          "Give the editor the generated code's room, or give it back"},
         code_);
  menu.addAction(make_action(owner,
                             {"enlarge_results", "Enlarge or Restore the Results", "F11",
                              "Give the results the whole window, or give it back", "fit"},
                             [this] {
                               upper_->setHidden(!upper_->isHidden());
                               setup_->setHidden(upper_->isHidden());
                             }));
  views_->setCornerWidget(make_tool_button(menu.actions().back()));
  menu.addAction(make_action(owner, {"reset_layout", "Reset the Layout", "Shift+F11", "Put every panel back"},
                             [this] { reset_layout(); }));
}

void Workspace::fill_results_menu(QMenu& menu, QWidget* owner) {
  menu.addAction(make_action(owner,
                             {"all_conclusions", "All C&onclusions", "Ctrl+Shift+A",
                              "Show or hide all the conclusions and warnings"},
                             [this] { summary_->toggle_all_sentences(); }));
  menu.addAction(make_action(owner,
                             {"show_outputs", "Outputs and Worst Mismatch", "Ctrl+B",
                              "Load the selected cell's outputs and go to the worst mismatch"},
                             [this] { show_worst_mismatch(); }));
  menu.addSeparator();
  matrix_->fill_menu(menu, owner);
  menu.addSeparator();
  chart_->fill_menu(menu, owner);
  menu.addSeparator();
  tuning_->fill_menu(menu);
}

void Workspace::fill_run_menu(QMenu& menu, QWidget* owner) {
  menu.addActions({make_action(owner,
                               {"next_problem", "Next &Problem", "F8",
                                "Go to the line of the next error, warning or remark"},
                               [this] { problems_->show_next(); }),
                   make_action(owner,
                               {"match_kernels", "&Match the Launch to the Kernel", "Ctrl+K",
                                "Add and remove arguments to agree with the kernel's signature"},
                               [this] { launch_->match_kernels(); })});
  menu.addSeparator();
  menu.addActions(
      {make_action(owner,
                   {"device_properties", "Device Propert&ies…", "Ctrl+I", "Compare devices side by side"},
                   [this] { devices_->show_properties(); }),
       make_action(owner,
                   {"settings", "&Drivers and Machines…", "Ctrl+Shift+D",
                    "Add drivers, remote machines and compilers"},
                   [this] { devices_->show_settings(); })});
}

void Workspace::tune() {
  bring_up(tuning_, false);
  tuning_->tune();
}

void Workspace::explain_selected_cell() {
  const Cell* cell = session_.results.current();
  const Outcome* outcome = session_.results.outcome().get();
  const size_t index = cell ? session_.results.selection().back() : 0;
  const bool failed = cell && is_failure(cell->status);
  const bool cannot_win = cell && cell->status == Status::ok && !outcome->analysis.sound(index);
  std::string why;
  if (failed) why = cell->message;
  if (cannot_win) why = explain_mark(outcome->analysis, index);
  const QString text = why.empty() ? QString() : qs(outcome->label(index) + ": " + why).section('\n', 0, 0);
  if (std::exchange(explained_, text) == text) return;
  std::vector<Banner::Choice> choices;
  if (failed && cell->status == Status::build_failed) {
    choices.push_back({"Log", [this] { bring_up(logs_); }});
    if (std::ranges::any_of(session_.project.macros(), &MacroUse::lacking))
      choices.push_back({"Macros", [this] { bring_up(launch_); }});
  } else if (cell && !cell->is_baseline() && (failed || outcome->analysis.doubted_by(index))) {
    choices.push_back({"Check", [this] { session_.runner.check(); }});
  }
  if (failed && cell->status == Status::timeout)
    choices.push_back({"Time-out", [this] { devices_->show_settings(); }});
  const bool overruns = !why.empty() && std::ranges::any_of(outcome->results.cells, [&](const Cell& other) {
    return other.variant == cell->variant &&
           (!other.check.stray_writes.empty() ||
            (other.inspection &&
             std::ranges::count(other.inspection->findings, FindingKind::out_of_bounds, &Finding::kind) > 0));
  });
  if (overruns && session_.project.kind() == Project::Kind::experiment)
    choices.push_back({"Fit the sizes", [this] { session_.runner.try_launch(); }});
  if (failed && (cell->status == Status::wrong || cell->status == Status::disputed))
    choices.push_back({"Outputs", [this] { show_worst_mismatch(); }});
  cell_banner_->show_message(failed ? Banner::Tone::error : Banner::Tone::warning, text, choices);
}

void Workspace::start_profile() {
  profile_->start();
}

void Workspace::show_worst_mismatch() {
  bring_up(buffers_);
  buffers_->show_worst();
}

void Workspace::show_builds(const std::vector<BuildResult>& builds) {
  logs_->show_builds(builds);
  bring_up(logs_, false);
  const auto failures = static_cast<size_t>(std::ranges::count_if(builds, is_failure, &BuildResult::status));
  const auto built = static_cast<size_t>(std::ranges::count(builds, Status::ok, &BuildResult::status));
  job_banner_->show_message(
      failures > 0 ? Banner::Tone::error : Banner::Tone::note,
      failures > 0 ? QString("%1 of %2 failed.").arg(failures).arg(counted(failures + built, "build"))
                   : counted(built, "build") + " succeeded.");
}

void Workspace::show_checks(const Experiment& experiment, const std::vector<CheckResult>& checks) {
  logs_->show_checks(experiment, checks);
  size_t findings = 0;
  QString trouble;
  for (const CheckResult& check : checks) {
    findings += check.findings.size();
    if (is_failure(check.status) && check.findings.empty())
      trouble = qs(check.cell.variant + ": " + check.message);
  }
  bring_up(findings > 0 ? static_cast<QWidget*>(problems_) : logs_, false);
  const QString coverage = checks.empty() ? QString() : " It covered " + qs(checks.front().coverage) + ".";
  if (findings == 0 && !trouble.isEmpty()) {
    job_banner_->show_message(Banner::Tone::warning, "The check could not finish. " + trouble);
  } else {
    job_banner_->show_message(
        findings > 0 ? Banner::Tone::error : Banner::Tone::note,
        "The check found " + (findings > 0 ? counted(findings, "fault") : "no fault") + "." + coverage);
  }
}

}  // namespace kl::gui
