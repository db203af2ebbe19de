#pragma once

#include <QWidget>

#include "app/gui/results/matrix_model.h"

class QComboBox;
class QLineEdit;
class QMenu;
class QTableView;

namespace kl::gui {

class EmptyState;

// The results matrix with its filter, sorting and baseline.
class MatrixPanel : public QWidget {
public:
  // `needs_width` hears what all the columns would take, whenever that changes.
  MatrixPanel(ResultsStore& results, std::function<void(int)> needs_width);

  void fill_menu(QMenu& menu, QWidget* owner);

private:
  void recompute();
  void show_matrix(Matrix matrix);
  void list_baselines();
  void fit_headers();
  void sort_by(int column);
  void show_selection(bool scroll);
  void publish_selection();
  void resizeEvent(QResizeEvent* event) override;

  ResultsStore& results_;
  std::function<void(int)> needs_width_;
  int needed_width_ = 0;
  MatrixOptions options_;
  std::vector<CompareWith> baselines_;  // those of the list
  bool had_pinned_ = false;
  bool syncing_ = false;
  MatrixModel* model_;
  QTableView* table_;
  QLineEdit* filter_;
  QComboBox* baseline_;
  EmptyState* state_;
  Background layout_job_, copy_job_;
};

}  // namespace kl::gui
