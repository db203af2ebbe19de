#include "app/gui/results/history_panel.h"

#include <QtWidgets>

#include "app/gui/editor/editor_tabs.h"
#include "app/gui/session/session.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/formats/results_file.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::gui {
namespace {

namespace fs = std::filesystem;

const char* const no_runs = "Every run is kept here with its source. Press Run (F5) to make the first.";
// Two runs of unchanged code commonly differ by this much.
constexpr double noise = 0.05;

QString when(const HistoryEntry& entry) {
  const QDateTime time = QDateTime::fromString(qs(entry.started), Qt::ISODate).toLocalTime();
  return time.toString(time.date() == QDate::currentDate() ? "HH:mm:ss" : "yyyy-MM-dd HH:mm");
}

// "6: 4 ✓, 2 failed".
QString describe_cells(const HistoryEntry& entry) {
  QStringList parts;
  for (const auto& [count, mark] : {std::pair<size_t, QString>(entry.correct, "✓"),
                                    {entry.agreeing, "agree"},
                                    {entry.unchecked, "unchecked"},
                                    {entry.failures, "failed"}}) {
    if (count > 0) parts.push_back(QString::number(count) + " " + mark);
  }
  if (!entry.complete) parts.push_back("interrupted");
  return QString::number(entry.cells) + (parts.empty() ? "" : ": " + parts.join(", "));
}

// All of an experiment's text as one document, for a diff.
std::string all_text(const Experiment& experiment) {
  std::string text;
  for (const auto& [name, content] : experiment.files)
    text.append("// ==== ").append(name).append("\n").append(content);
  return experiment.assumptions.empty() ? text + "// ==== experiment\n" + experiment.text : text;
}

Experiment experiment_of(const fs::path& run) {
  Results results = load_results(run);
  if (results.experiments.empty()) throw Error("This run has no experiment.");
  return std::move(results.experiments.front());
}

}  // namespace

class HistoryModel : public QAbstractTableModel {
public:
  enum Column { time, edits, best, gain, gain_on_pinned, cells, column_count };
  using QAbstractTableModel::QAbstractTableModel;

  void set(std::vector<HistoryEntry> new_entries, fs::path new_pinned) {
    beginResetModel();
    entries = std::move(new_entries);
    pinned = std::move(new_pinned);
    endResetModel();
  }
  int rowCount(const QModelIndex& = {}) const override { return static_cast<int>(entries.size()); }
  int columnCount(const QModelIndex& = {}) const override { return column_count; }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    static const QStringList titles = {"Run",  "Edited", "Best time", "Mean vs previous", "Mean vs pinned",
                                       "Cells"};
    if (role == Qt::ToolTipRole && is_gain(section))
      return "The geometric mean over the cells that work in both runs, if their outputs are the same";
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles[section] : QVariant();
  }

  QVariant data(const QModelIndex& index, int role) const override {
    const HistoryEntry& entry = entries[index.row()];
    const HistoryEntry* previous = index.row() + 1 < rowCount() ? &entries[index.row() + 1] : nullptr;
    if (role == Qt::DecorationRole && index.column() == time && entry.file == pinned)
      return icon("pin", &charts::Theme::accent);
    if (role != Qt::DisplayRole && role != Qt::ForegroundRole) return {};
    if (is_gain(index.column())) {
      const auto pin = std::ranges::find(entries, pinned, &HistoryEntry::file);
      const HistoryEntry* other = index.column() == gain ? previous : pin == entries.end() ? nullptr : &*pin;
      if (!other || other == &entry) return {};
      if (output_changed(entry, *other))
        return role == Qt::ForegroundRole ? QVariant(theme().bad) : "the output changed";
      return gain_data(speed_up(entry, *other), role);
    }
    if (role == Qt::ForegroundRole)
      return index.column() == cells && entry.failures > 0 ? theme().bad : theme().text;
    switch (index.column()) {
      case time:
        return when(entry);
      case edits:
        if (!entry.unreadable.empty()) return qs(entry.unreadable);
        return previous ? qs(join(changed_files(entry, *previous), ", ")) : "first run";
      case cells:
        return describe_cells(entry);
      default:
        return entry.best_ns() ? qs(format_time(*entry.best_ns())) : QString();
    }
  }

  std::vector<HistoryEntry> entries;
  fs::path pinned;

private:
  static bool is_gain(int column) { return column == gain || column == gain_on_pinned; }

  static QVariant gain_data(std::optional<double> speed, int role) {
    if (!speed) return {};
    const double ratio = std::max(*speed, 1 / *speed);
    if (role == Qt::ForegroundRole)
      return ratio < 1 + noise ? theme().muted : *speed > 1 ? theme().good : theme().warning;
    return ratio < 1 + noise ? "within 5%" : qs(format_ratio(ratio)) + (*speed > 1 ? " faster" : " slower");
  }
};

HistoryPanel::HistoryPanel(Session& session, EditorTabs& editors, ShowDiff show_diff)
    : session_(session),
      editors_(editors),
      show_diff_(std::move(show_diff)),
      model_(new HistoryModel(this)),
      table_(new QTableView),
      state_(new EmptyState(table_, no_runs)) {
  table_->setObjectName("history");
  table_->setModel(model_);
  set_up_table(table_);
  table_->setSelectionBehavior(QAbstractItemView::SelectRows);
  table_->horizontalHeader()->setResizeContentsPrecision(0);
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  table_->horizontalHeader()->setStretchLastSection(true);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  setFocusProxy(table_);

  QHBoxLayout* buttons = row_of({}, 6);
  const auto add = [&](const ActionSpec& spec, const std::function<void()>& act) {
    QAction* action = make_action(table_, spec, [this, act] {
      try {
        if (!selected().empty()) act();
      } catch (const Error& error) {
        fail(error.what());
      }
    });
    action->setShortcutContext(Qt::WidgetShortcut);
    buttons->addWidget(make_tool_button(action, true));
  };
  add({"history_show", "Show", "Return", "Show this run's results", "open"},
      [this] { show_run(selected().front()); });
  add({"history_pin", "Pin", "P", "Compare later runs with this one, or stop doing so", "pin"},
      [this] { toggle_pin(); });
  add({"history_diff", "Diff", "D", "Compare this run's source with the editor's, or two selected runs",
       "compare"},
      [this] { diff(); });
  add({"history_restore", "Restore", "R", "Put this run's source in the editor; Undo takes it back",
       "refresh"},
      [this] { restore(); });
  buttons->addStretch();
  add({"history_remove", "Delete", "Shift+Del", "Delete the selected runs", "close"}, [this] { remove(); });
  QVBoxLayout* column = column_in(this);
  column->addLayout(buttons);
  column->addWidget(state_);

  connect(table_, &QTableView::doubleClicked, this,
          [this](const QModelIndex& index) { show_run(model_->entries[index.row()]); });
  connect(&session_.runner, &Runner::ran, this, [this] { reload(false); });
  connect(&session_.project, &Project::opened, this, [this] {
    pin_job_.abandon();
    file_job_.abandon();
    model_->set({}, {});
    reload(session_.project.kind() != Project::Kind::results);
  });
}

void HistoryPanel::fail(const QString& message) {
  emit session_.results.failed(message);
}

void HistoryPanel::reload(bool show_latest) {
  list_job_.start([history = history_of(session_.project)](
                      const std::stop_token&) { return std::pair(history.entries(), history.pinned()); },
                  [this, show_latest](std::pair<std::vector<HistoryEntry>, fs::path> found) {
                    const bool pin_changed = found.second != model_->pinned;
                    const int row = std::max(table_->currentIndex().row(), 0);
                    const bool same_runs = std::ssize(found.first) == model_->rowCount();
                    model_->set(std::move(found.first), found.second);
                    if (pin_changed) load_pinned();
                    if (model_->entries.empty()) {
                      state_->show_hint(no_runs);
                      return;
                    }
                    state_->show_content();
                    table_->selectRow(same_runs ? row : 0);
                    const bool idle =
                        !session_.runner.busy() && !session_.results.loading() && !session_.results.outcome();
                    if (show_latest && idle && model_->entries.front().unreadable.empty())
                      show_run(model_->entries.front());
                  },
                  [this](const QString& message) { state_->show_hint(message); });
}

void HistoryPanel::load_pinned() {
  pin_job_.start(
      [file = model_->pinned](const std::stop_token&) {
        return file.empty() ? nullptr : std::make_shared<const Outcome>(load_results(file));
      },
      [this](std::shared_ptr<const Outcome> pinned) { session_.results.set_pinned(std::move(pinned)); },
      [this](const QString& message) { fail(message); });
}

std::vector<HistoryEntry> HistoryPanel::selected() const {
  QModelIndexList rows = table_->selectionModel()->selectedRows();
  std::ranges::sort(rows, {}, &QModelIndex::row);
  std::vector<HistoryEntry> entries;
  for (const QModelIndex& row : rows) entries.push_back(model_->entries[row.row()]);
  return entries;
}

void HistoryPanel::show_run(const HistoryEntry& entry) {
  if (session_.runner.busy()) return;
  session_.results.load([file = entry.file] { return load_results(file); }, "Run of " + when(entry));
}

void HistoryPanel::toggle_pin() {
  const fs::path file = selected().front().file;
  history_of(session_.project).pin(file == model_->pinned ? fs::path() : file);
  reload(false);
}

void HistoryPanel::diff() {
  const std::vector<HistoryEntry> runs = selected();
  file_job_.start(
      [runs,
       present = runs.size() > 1 ? Experiment() : session_.project.with_headers()](const std::stop_token&) {
        return std::pair(all_text(experiment_of(runs.back().file)),
                         all_text(runs.size() > 1 ? experiment_of(runs.front().file) : present));
      },
      [this, runs](const std::pair<std::string, std::string>& texts) {
        show_diff_("Run of " + when(runs.back()), texts.first,
                   runs.size() > 1 ? "Run of " + when(runs.front()) : "The editor", texts.second);
      },
      [this](const QString& message) { fail(message); });
}

void HistoryPanel::restore() {
  if (session_.project.kind() == Project::Kind::results) return;
  file_job_.start([file = selected().front().file](const std::stop_token&) { return experiment_of(file); },
                  [this](const Experiment& experiment) {
                    try {
                      restore_files(experiment);
                    } catch (const Error& error) {
                      fail(error.what());
                    }
                  },
                  [this](const QString& message) { fail(message); });
}

void HistoryPanel::restore_files(const Experiment& experiment) {
  Project& project = session_.project;
  // A run keeps clean text. A file that means the same keeps its own bytes, and others their line ends.
  const auto put = [](SourceEditor& editor, const std::string& text) {
    if (clean_text(editor.file_bytes(), editor.path()) == text) return;
    editor.replace_file_bytes(
        editor.eolMode() == QsciScintilla::EolWindows ? qs(text).replace("\n", "\r\n").toStdString() : text);
  };
  for (const auto& [name, text] : experiment.files)
    put(editors_.open((project.folder() / name).lexically_normal()), text);
  if (project.kind() == Project::Kind::experiment) put(*editors_.find(project.path()), experiment.text);
}

void HistoryPanel::remove() {
  for (const HistoryEntry& entry : selected()) history_of(session_.project).remove(entry.file);
  reload(false);
}

}  // namespace kl::gui
