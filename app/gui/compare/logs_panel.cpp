#include "app/gui/compare/logs_panel.h"

#include <QComboBox>

#include "app/gui/session/session.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/formats/build_log.h"
#include "core/presentation/findings.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::gui {
namespace {

const char* const no_logs = "Press Build (F7) or Run (F5) to see every driver's build log, side by side.";

TextColumn log_column(const QString& title, Colour colour, Status status, const std::string& message,
                      const Build* build) {
  TextColumn column{title, colour};
  std::vector<std::string> parts;
  if (status != Status::ok && !message.empty() && !(build && contains(build->log, message)))
    parts.push_back(message);
  if (build) {
    column.subtitle =
        (status == Status::build_failed ? "Failed" : "Built in " + qs(format_time(build->time_ns))) +
        (build->cached.value_or(false) ? " (cached)" : "") + " with " +
        (build->options.empty() ? "no options" : qs(build->options));
    parts.push_back(trim(build->log).empty() ? "(The build log is empty.)" : build->log);
  } else {
    column.subtitle = "Not built";
  }
  column.text = join(parts, "\n\n");
  return column;
}

}  // namespace

LogsPanel::LogsPanel(Session& session)
    : SelectionPanel(session.results),
      session_(session),
      chooser_(new QComboBox),
      columns_(new TextColumns),
      state_(new EmptyState(columns_, no_logs)) {
  setObjectName("logs");
  chooser_->setToolTip("Which of the builds to show");
  chooser_->hide();
  QVBoxLayout* column = column_in(this);
  column->addWidget(chooser_);
  column->addWidget(state_);
  setFocusProxy(columns_);
  connect(chooser_, &QComboBox::activated, this,
          [this](int index) { columns_->set_columns(groups_[index].columns); });
  columns_->on_line = [this](size_t, const std::string& line) {
    for (const Diagnostic& diagnostic : parse_diagnostics(line, groups_[chooser_->currentIndex()].source)) {
      const Location& at = diagnostic.location;
      session_.show_line((session_.project.folder() / at.file).lexically_normal(), at.line, at.column);
    }
  };
}

void LogsPanel::refresh() {
  const Cells cells = side_by_side();
  if (cells.empty()) {
    show_groups({});
    return;
  }
  const Outcome& outcome = *results_.outcome();
  Group group;
  for (const size_t index : cells) {
    const Cell& cell = outcome.results.cells[index];
    group.columns.push_back(log_column(qs(outcome.label(index)), device_colour(outcome.analysis, index),
                                       cell.status, cell.message, cell.build.get()));
  }
  group.source = outcome.sources(results_.selection().back()).front();
  show_groups({group});
}

void LogsPanel::show_builds(const std::vector<BuildResult>& builds) {
  std::vector<Group> groups;
  for (const BuildResult& built : builds) {
    const QString name = qs(built.source + ", flag set " + built.flag_set);
    auto group = std::ranges::find(groups, name, &Group::name);
    if (group == groups.end()) group = groups.insert(group, {name, built.source});
    if (is_failure(built.status)) group->failed_on.push_back(qs(built.device));
    group->columns.push_back(log_column(qs(built.device), session_.engine.colour(built.device), built.status,
                                        built.message,
                                        built.status == Status::skipped ? nullptr : &built.build));
  }
  show_groups(std::move(groups));
}

void LogsPanel::show_checks(const Experiment& experiment, const std::vector<CheckResult>& checks) {
  Group group{.source = experiment.source};
  for (const CheckResult& check : checks) {
    const std::string said = (check.message.empty() ? "No fault was found." : check.message) + "\n" +
                             list_findings(check.findings) + "\n\n" + check.log;
    group.columns.push_back(
        {"Check · " + qs(check.cell.variant), {}, "Covered " + qs(check.coverage), std::string(trim(said))});
  }
  show_groups({group});
}

void LogsPanel::show_groups(std::vector<Group> groups) {
  mark_fresh();
  groups_ = std::move(groups);
  chooser_->clear();
  for (const Group& group : groups_)
    chooser_->addItem(group.name +
                      (group.failed_on.empty() ? "" : ": failed on " + group.failed_on.join(", ")));
  chooser_->setVisible(groups_.size() > 1);
  if (groups_.empty()) {
    state_->show_hint(no_logs);
    return;
  }
  const auto failed = std::ranges::find_if_not(groups_, &QStringList::empty, &Group::failed_on);
  chooser_->setCurrentIndex(failed == groups_.end() ? 0 : static_cast<int>(failed - groups_.begin()));
  columns_->set_columns(groups_[chooser_->currentIndex()].columns);
  state_->show_content();
}

OutputPanel::OutputPanel(ResultsStore& results)
    : SelectionPanel(results), columns_(new TextColumns), state_(new EmptyState(columns_, {})) {
  setObjectName("output");
  column_in(this)->addWidget(state_);
  setFocusProxy(columns_);
}

void OutputPanel::refresh() {
  std::vector<TextColumn> columns;
  for (const size_t index : side_by_side()) {
    const Outcome& outcome = *results_.outcome();
    const Cell& cell = outcome.results.cells[index];
    columns.push_back({qs(outcome.label(index)), device_colour(outcome.analysis, index),
                       counted(std::ranges::count(cell.printed, '\n'), "line") + " from the verifying launch",
                       cell.printed});
  }
  if (std::ranges::all_of(columns, &std::string::empty, &TextColumn::text)) {
    state_->show_hint("Call printf in a kernel and run it: what each selected cell printed appears here.");
    return;
  }
  columns_->set_columns(columns);
  state_->show_content();
}

}  // namespace kl::gui
