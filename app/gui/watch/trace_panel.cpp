#include "app/gui/watch/trace_panel.h"

#include <QtWidgets>

#include "app/gui/editor/editor_tabs.h"
#include "app/gui/session/session.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/presentation/profile_text.h"
#include "core/presentation/trace_text.h"

namespace kl::gui {

// A table whose cells are made only as they come into view.
class RowsModel : public QAbstractTableModel {
public:
  using Source = std::function<Entry(size_t row, int column)>;

  RowsModel(QTableView* view, QStringList titles) : QAbstractTableModel(view), titles_(std::move(titles)) {
    view->setModel(this);
    set_up_table(view);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setSelectionMode(QAbstractItemView::SingleSelection);
    view->horizontalHeader()->setStretchLastSection(true);
    view->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    view->horizontalHeader()->setResizeContentsPrecision(50);
  }

  // The same number of rows keeps its place in the view.
  void show(size_t rows, Source source) {
    const bool resizes = rows != rows_;
    if (resizes) beginResetModel();
    rows_ = rows;
    source_ = std::move(source);
    if (resizes) return endResetModel();
    if (rows > 0) emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
  }

  void show(std::vector<TraceValue> values) {
    const size_t rows = values.size();
    show(rows, [values = std::move(values)](size_t row, int column) {
      return Entry{column == 0 ? values[row].name : values[row].text,
                   values[row].written ? Tone::warning : Tone::plain};
    });
  }

  int rowCount(const QModelIndex&) const override { return static_cast<int>(rows_); }
  int columnCount(const QModelIndex&) const override { return static_cast<int>(titles_.size()); }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::ForegroundRole) return theme().ink(source_(index.row(), index.column()).tone);
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
    const QString text = qs(source_(index.row(), index.column()).text);
    return role == Qt::ToolTipRole ? plain_tooltip(text) : text;
  }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    return role == Qt::DisplayRole && orientation == Qt::Horizontal ? titles_.value(section) : QVariant();
  }

private:
  QStringList titles_;
  size_t rows_ = 0;
  Source source_;
};

namespace {

const char* const no_trace =
    "Type a work-item's id to follow it step by step. A click on a finding under Problems, or on a wrong "
    "element "
    "under Buffers, opens the work-item at fault.";

}  // namespace

TracePanel::TracePanel(Session& session, EditorTabs& editors)
    : session_(session),
      editors_(editors),
      item_(new QLineEdit),
      title_(new ElidedLabel("muted")),
      steps_(new QTableView),
      variables_(new QTableView),
      local_(new QTableView),
      step_rows_(new RowsModel(steps_, {"Line", "Values"})),
      variable_rows_(new RowsModel(variables_, {"Name", "Value"})),
      local_rows_(new RowsModel(local_, {"Element", "Value"})),
      memories_(new QTabWidget) {
  item_->setObjectName("trace_item");
  item_->setPlaceholderText("Work-item");
  item_->setToolTip("A global id: x, or x, y, or x, y, z. Enter traces it in the selected cell");
  item_->setFixedWidth(105);
  title_->setObjectName("trace_title");
  title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  steps_->setObjectName("trace_steps");
  variables_->setObjectName("trace_variables");
  local_->setObjectName("trace_local");
  memories_->addTab(variables_, "Variables");
  memories_->addTab(local_, "Local memory");
  QSplitter* split = make_splitter(Qt::Horizontal, "trace_split");
  split->addWidget(steps_);
  split->addWidget(memories_);
  split->setSizes({620, 380});

  const auto tool = [this](const ActionSpec& spec, int direction, bool to_barrier) {
    return make_tool_button(make_action(this, spec, [=, this] { move(direction, to_barrier); }), true);
  };
  QHBoxLayout* top = row_of(
      {item_, tool({"step_back", "Back", "Ctrl+Alt+Up", "The step before", "up"}, -1, false),
       tool({"step_on", "On", "Ctrl+Alt+Down", "The next step", "down"}, 1, false),
       tool({"barrier_back", "Barrier", "Ctrl+Alt+PgUp", "Back to the last barrier, or the start", "up"}, -1,
            true),
       tool({"barrier_on", "Barrier", "Ctrl+Alt+PgDown", "On to the next barrier, or the end", "down"}, 1,
            true),
       title_},
      6);
  top->setStretchFactor(title_, 1);
  QVBoxLayout* column = column_in(this);
  column->addLayout(top);
  column->addWidget(state_ = new EmptyState(split, no_trace), 1);
  setFocusProxy(item_);

  connect(item_, &QLineEdit::returnPressed, this, &TracePanel::trace_typed);
  connect(steps_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& index) { show_step(index.row()); });
  connect(&session_.runner, &Runner::traced, this, &TracePanel::adopt);
  const auto forget = [this] {
    if (!trace_.steps.empty()) adopt({}, {});
  };
  connect(&editors_, &EditorTabs::edited, this, forget);
  connect(&session_.project, &Project::opened, this, forget);
  // Another cell gets the same work-item, but only at the user's word: tracing runs the kernel.
  connect(&session_.results, &ResultsStore::selection_changed, this, [this, forget] {
    const Cell* cell = session_.results.current();
    if (cell && (cell->variant != trace_.cell.variant || cell->params() != trace_.cell.params())) forget();
  });
}

void TracePanel::trace_typed() {
  static const QRegularExpression id(R"(^\s*\d{1,15}(\s*,\s*\d{1,15}){0,2}\s*$)");
  const bool valid = id.match(item_->text()).hasMatch();
  restyle(item_, "invalid", !valid);
  if (!valid) return;
  TraceRequest request;
  for (const QString& number : item_->text().split(','))
    request.item.push_back(number.trimmed().toULongLong());
  if (trace_.steps.empty()) return session_.runner.trace(request);
  request.launch = trace_.launch;
  session_.runner.trace(request, trace_.cell);
}

void TracePanel::adopt(Experiment experiment, Trace trace) {
  step_rows_->show(0, {});
  experiment_ = std::move(experiment);
  trace_ = std::move(trace);
  if (trace_.steps.empty()) {
    title_->set_text({});
    state_->show_hint(no_trace);
    setFocusProxy(item_);
    editors_.show_step(std::nullopt);
    return;
  }
  QStringList id;
  for (const uint64_t number : trace_.item) id.push_back(QString::number(number));
  item_->setText(id.join(", "));
  title_->set_text(qs(trace_title(trace_) + (trace_.cut ? std::string(". ") + trace_cut_note : "")));
  step_rows_->show(trace_.steps.size(), [this](size_t row, int column) {
    const TraceStep& step = trace_.steps[row];
    if (column == 0) return Entry{step_place(trace_, step), Tone::muted};
    const std::string values = describe_step(step);
    return values.empty() ? Entry{source_line(experiment_, step.location), Tone::muted}
                          : Entry{values, step.barrier ? Tone::good : Tone::plain};
  });
  steps_->resizeColumnToContents(0);
  state_->show_content();
  setFocusProxy(steps_);
  steps_->selectRow(static_cast<int>(trace_.focus));
}

void TracePanel::show_step(int step) {
  if (step < 0) return;
  variable_rows_->show(variables_at(trace_, step));
  local_rows_->show(local_memory_at(trace_, step));
  memories_->setTabEnabled(1, local_rows_->rowCount({}) > 0);
  const TraceStep& now = trace_.steps[step];
  const std::filesystem::path file = (session_.project.folder() / now.location.file).lexically_normal();
  const QPointer<QWidget> focus = QApplication::focusWidget();
  session_.show_line(file, now.location.line, 1);
  if (focus) focus->setFocus();
  editors_.show_step(LineValues{file, now.location.line, qs(describe_step(now))});
}

void TracePanel::move(int direction, bool to_barrier) {
  if (trace_.steps.empty()) return;
  const int last = static_cast<int>(trace_.steps.size()) - 1;
  int step = std::clamp(steps_->currentIndex().row() + direction, 0, last);
  while (to_barrier && step > 0 && step < last && !trace_.steps[step].barrier) step += direction;
  steps_->selectRow(step);
}

}  // namespace kl::gui
