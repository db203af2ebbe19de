#include "app/gui/results/matrix_panel.h"

#include <QtWidgets>

#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"

namespace kl::gui {
namespace {

const char* const no_results = "Press Run (F5) to measure the kernel on every device, with every flag set.";

// The side-by-side views could not show more.
constexpr size_t most_selected = 16;

}  // namespace

MatrixPanel::MatrixPanel(ResultsStore& results, std::function<void(int)> needs_width)
    : results_(results),
      needs_width_(std::move(needs_width)),
      model_(new MatrixModel(this)),
      table_(new QTableView),
      filter_(new QLineEdit),
      baseline_(new QComboBox),
      state_(new EmptyState(table_, no_results)) {
  table_->setObjectName("matrix");
  table_->setModel(model_);
  table_->setItemDelegate(new MatrixDelegate(table_));
  set_up_table(table_);
  table_->setCornerButtonEnabled(false);
  table_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  // A click on a device sorts by it, and must not select its column.
  disconnect(table_->horizontalHeader(), SIGNAL(sectionPressed(int)), table_, nullptr);
  disconnect(table_->horizontalHeader(), SIGNAL(sectionEntered(int)), table_, nullptr);
  QHeaderView* labels = table_->verticalHeader();
  labels->show();
  labels->setHighlightSections(false);
  labels->setSectionResizeMode(QHeaderView::Fixed);
  labels->setDefaultSectionSize(2 * fontMetrics().height() + 11);
  labels->setTextElideMode(Qt::ElideMiddle);
  setFocusProxy(table_);

  filter_->setObjectName("matrix_filter");
  filter_->setPlaceholderText("Filter rows");
  filter_->setClearButtonEnabled(true);
  filter_->setToolTip(
      "Show the rows that have all these words, such as \"tiled wg=64\" or \"wrong\" (Ctrl+Shift+F)");
  baseline_->setObjectName("matrix_baseline");
  baseline_->setToolTip(
      "What each time is compared with. A ratio with \"?\" is inconclusive; ✓ means that the output matches "
      "a reference.");
  baseline_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  baseline_->setMinimumContentsLength(14);
  QVBoxLayout* column = column_in(this);
  column->addLayout(row_of({filter_, make_label("Compare with", "muted"), baseline_}, 6));
  column->addWidget(state_);

  connect(&results_, &ResultsStore::changed, this, &MatrixPanel::recompute);
  connect(&results_, &ResultsStore::selection_changed, this, [this] { show_selection(!results_.running()); });
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          &MatrixPanel::publish_selection);
  connect(table_->horizontalHeader(), &QHeaderView::sectionClicked, this, &MatrixPanel::sort_by);
  connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
    options_.filter = text;
    recompute();
  });
  connect(filter_, &QLineEdit::returnPressed, table_, qOverload<>(&QWidget::setFocus));
  connect(baseline_, &QComboBox::activated, this, [this](int index) {
    options_.compare_with = baselines_[index];
    recompute();
  });
  list_baselines();
}

void MatrixPanel::fill_menu(QMenu& menu, QWidget* owner) {
  const QList<QAction*> actions = {
      make_action(owner,
                  {"use_as_baseline", "Compare with This &Cell", "Ctrl+Shift+B",
                   "Make the selected cell the baseline of all ratios"},
                  [this] {
                    if (!results_.current()) return;
                    options_.compare_with = {CompareWith::Kind::cell, results_.current()->key()};
                    recompute();
                  }),
      make_action(owner,
                  {"select_winner", "Select the &Winner", "Ctrl+Shift+W",
                   "Select the winner of the selected cell's problem"},
                  [this] {
                    if (!results_.current()) return;
                    if (const auto winner = results_.outcome()->analysis.winner(results_.selection().back()))
                      results_.select({*winner});
                  }),
      make_action(owner,
                  {"sort_matrix", "&Sort by This Device", "Ctrl+Shift+T",
                   "Sort the rows by the selected device's times: up, down, then not at all"},
                  [this] { sort_by(table_->currentIndex().column()); }),
      make_action(owner, {"filter_matrix", "&Filter Rows", "Ctrl+Shift+F", "Type words that rows must have"},
                  [this] { filter_->setFocus(Qt::ShortcutFocusReason); }),
      make_action(owner,
                  {"copy_matrix", "Copy the &Matrix", "Ctrl+Shift+C",
                   "Copy the rows on view as tab-separated text", "copy"},
                  [this] {
                    copy_job_.start([view = results_.view(), options = options_](
                                        const std::stop_token&) { return Matrix(view, options).as_text(); },
                                    [](const QString& text) { QApplication::clipboard()->setText(text); },
                                    [this](const QString& message) { emit results_.failed(message); });
                  })};
  menu.addActions(actions);
  table_->addActions(actions);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void MatrixPanel::recompute() {
  // Pinning a run is asking to compare with it.
  const bool pinned = results_.pinned() != nullptr;
  if (std::exchange(had_pinned_, pinned) != pinned) {
    options_.compare_with = {pinned ? CompareWith::Kind::pinned : CompareWith::Kind::fastest};
  }
  layout_job_.start(
      [view = results_.view(), options = options_](const std::stop_token&) { return Matrix(view, options); },
      [this](Matrix matrix) { show_matrix(std::move(matrix)); },
      [this](const QString& message) { state_->show_hint(message); });
}

void MatrixPanel::show_matrix(Matrix matrix) {
  const QScopedValueRollback guard(syncing_, true);
  const bool moved = model_->set_matrix(std::move(matrix));
  if (model_->rowCount() > 0) {
    state_->show_content();
  } else {
    state_->show_hint(results_.outcome() ? "No row has all the words of the filter." : no_results);
  }
  if (moved) fit_headers();
  constexpr int cell_margins = 10;
  const QString widest_line = "88.8× slower? " + qs(model_->matrix().longest_mark());
  table_->horizontalHeader()->setMinimumSectionSize(fontMetrics().horizontalAdvance(widest_line) +
                                                    cell_margins);
  const int needed = model_->columnCount() * table_->horizontalHeader()->minimumSectionSize() +
                     table_->verticalHeader()->width() + table_->verticalScrollBar()->sizeHint().width() +
                     2 * table_->frameWidth();
  if (std::exchange(needed_width_, needed) != needed) needs_width_(needed);
  list_baselines();
  syncing_ = false;
  show_selection(!results_.running() && options_.sort_column < 0);
}

void MatrixPanel::list_baselines() {
  using Kind = CompareWith::Kind;
  const Matrix& matrix = model_->matrix();
  std::vector<CompareWith> baselines = {{Kind::fastest}};
  QStringList captions = {"the fastest"};
  const auto add = [&](Kind kind, const std::string& name, const std::string& caption) {
    baselines.push_back({kind, name});
    captions.push_back(qs(caption));
  };
  if (results_.pinned()) add(Kind::pinned, {}, "the pinned run");
  for (int column = 0; column < matrix.columns() && matrix.columns() > 1; ++column) {
    add(Kind::device, matrix.device(column).id, "device " + matrix.device(column).id);
  }
  for (const size_t cell : matrix.flag_sets()) {
    const std::string& name = matrix.outcome()->analysis.cell(cell).flag_set;
    if (matrix.flag_sets().size() > 1) add(Kind::flags, name, "flags " + name);
  }
  if (const auto cell =
          matrix.outcome() ? matrix.outcome()->find(options_.compare_with.name) : std::nullopt) {
    add(Kind::cell, options_.compare_with.name, matrix.outcome()->label(*cell));
  }
  if (baselines != baselines_) {
    baselines_ = baselines;
    baseline_->clear();
    baseline_->addItems(captions);
  }
  const auto chosen = std::ranges::find(baselines_, options_.compare_with);
  baseline_->setCurrentIndex(chosen == baselines_.end() ? 0 : static_cast<int>(chosen - baselines_.begin()));
  if (chosen == baselines_.end()) {
    options_.compare_with = {};
    recompute();
  }
}

void MatrixPanel::fit_headers() {
  // Measuring every label of a large sweep would stall the window; the longest ones are enough.
  const Matrix& matrix = model_->matrix();
  int widest = 40;
  qsizetype longest = 0;
  for (int row = 0; row < matrix.rows(); ++row) {
    if (row >= 50 && matrix.row_label(row).size() <= longest) continue;
    longest = std::max(longest, matrix.row_label(row).size());
    widest = std::max(widest, fontMetrics().size(0, matrix.row_label(row)).width());
  }
  table_->verticalHeader()->setFixedWidth(std::min(widest + 20, width() * 2 / 5));
  QMetaObject::invokeMethod(table_, "updateGeometries");
}

void MatrixPanel::resizeEvent(QResizeEvent* event) {
  QWidget::resizeEvent(event);
  fit_headers();
}

void MatrixPanel::sort_by(int column) {
  const bool again = options_.sort_column == column;
  options_.sort_column = again && options_.descending ? -1 : column;
  options_.descending = again && !options_.descending;
  table_->horizontalHeader()->setSortIndicatorShown(true);
  table_->horizontalHeader()->setSortIndicator(
      options_.sort_column, options_.descending ? Qt::DescendingOrder : Qt::AscendingOrder);
  table_->scrollToTop();
  recompute();
}

void MatrixPanel::show_selection(bool scroll) {
  if (syncing_ || model_->matrix().outcome() != results_.outcome()) return;
  const QScopedValueRollback guard(syncing_, true);
  QItemSelection selection;
  QModelIndex last;
  for (const size_t cell : results_.selection()) {
    if (const auto place = model_->matrix().place(cell)) {
      last = model_->index(place->first, place->second);
      selection.select(last, last);
    }
  }
  if (!scroll && selection.indexes() == table_->selectionModel()->selectedIndexes()) return;
  table_->setAutoScroll(scroll);
  table_->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
  table_->selectionModel()->setCurrentIndex(last, QItemSelectionModel::NoUpdate);
  table_->setAutoScroll(true);
}

void MatrixPanel::publish_selection() {
  const Matrix& matrix = model_->matrix();
  if (syncing_ || !matrix.outcome() || !results_.outcome()) return;
  const QScopedValueRollback guard(syncing_, true);
  Cells picked;
  for (const QItemSelectionRange& range : table_->selectionModel()->selection()) {
    for (int row = range.top(); row <= range.bottom() && picked.size() < most_selected; ++row) {
      for (int column = range.left(); column <= range.right(); ++column) {
        // The table may be one update behind the store.
        const std::optional<size_t> shown = matrix.cell(row, column);
        const auto cell =
            shown ? results_.outcome()->find(matrix.outcome()->results.cells[*shown].key()) : std::nullopt;
        if (cell) picked.push_back(*cell);
      }
    }
  }
  // Cells that were selected before stay first.
  std::ranges::stable_sort(picked, {},
                           [this](size_t cell) { return std::ranges::find(results_.selection(), cell); });
  results_.select(picked);
}

}  // namespace kl::gui
