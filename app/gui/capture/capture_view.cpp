#include "app/gui/capture/capture_view.h"

#include <QtWidgets>

#include "app/gui/capture/table_view.h"
#include "app/gui/capture/timeline_view.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/formats/capture_file.h"
#include "core/presentation/capture/summary.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl::gui {

CaptureView::CaptureView(Open open)
    : open_(std::move(open)),
      conclusion_(make_paragraph()),
      timeline_(new TimelineView),
      table_(new TableView("captured_kernels")),
      detail_(make_paragraph({}, "muted")),
      open_button_(new QPushButton("Open the &Experiment")) {
  conclusion_->setObjectName("capture_conclusion");
  conclusion_->setMargin(10);
  setFocusProxy(table_);
  open_button_->setToolTip("Edit, run and tune the selected kernel in the main window (Enter in the list)");
  QVBoxLayout* column = column_in(this);
  column->addWidget(conclusion_);
  column->addWidget(timeline_);
  column->addWidget(table_, 1);
  QHBoxLayout* foot = row_of({detail_, open_button_}, 8);
  foot->setStretch(0, 1);
  column->addLayout(foot);
  timeline_->chosen = [this](size_t work) { table_->selectRow(static_cast<int>(work)); };
  connect(table_, &QTableWidget::itemSelectionChanged, this, &CaptureView::follow_selection);
  connect(table_, &QTableWidget::activated, this, &CaptureView::open_selected);
  connect(open_button_, &QPushButton::clicked, this, &CaptureView::open_selected);
}

void CaptureView::load(const std::filesystem::path& folder) {
  auto capture = std::make_shared<const Capture>(load_capture(folder / capture_file_name));
  table_->clearSelection();
  capture_ = std::move(capture);
  folder_ = folder;
  std::string text = join(capture_conclusions(*capture_), " ");
  for (const std::string& warning : capture_->warnings) text += "\nWarning: " + warning;
  conclusion_->setText(qs(text));
  timeline_->set_capture(capture_);
  table_->set_table(capture_table(*capture_));
  table_->selectRow(0);

  timeline_->highlight(std::nullopt);
}

const CapturedWork* CaptureView::selected() const {
  const QModelIndexList rows = table_->selectionModel()->selectedRows();
  return rows.empty() ? nullptr : &capture_->work.at(rows.front().row());
}

void CaptureView::follow_selection() {
  const CapturedWork* work = selected();
  timeline_->highlight(work ? std::optional<size_t>(work - capture_->work.data()) : std::nullopt);
  open_button_->setEnabled(work && work->has_experiment());
  QString detail;
  if (work && work->has_experiment()) {
    detail = qs(without_home((folder_ / work->name).string()));
  } else if (work && work->activity == Activity::kernel) {
    detail = work->obstacle.empty()
                 ? "For an experiment of this kernel, type its name under Kernels and capture again."
                 : qs("It has no experiment: " + work->obstacle + ".");
  }
  detail_->setText(detail);
}

void CaptureView::open_selected() const {
  if (const CapturedWork* work = selected(); work && work->has_experiment())
    open_(folder_ / work->name / "experiment.toml");
}

}  // namespace kl::gui
