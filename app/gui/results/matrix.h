#pragma once

#include <QString>

#include "app/gui/session/results_store.h"
#include "core/presentation/tables/results_table.h"

namespace kl::gui {

struct MatrixOptions {
  CompareWith compare_with;
  QString filter;        // words that a row's label, or one of its cells' statuses, must all contain
  int sort_column = -1;  // -1 keeps the experiment's order
  bool descending = false;
};

// The results table of one experiment, laid out with a column for each device, a row for everything else.
class Matrix {
public:
  Matrix() = default;
  Matrix(const ResultsStore::View& view, const MatrixOptions& options);

  const std::shared_ptr<const Outcome>& outcome() const { return view_.outcome; }
  int rows() const { return static_cast<int>(rows_.size()); }
  int columns() const { return static_cast<int>(devices_.size()); }
  const QString& row_label(int row) const { return rows_[row].label; }
  const Device& device(int column) const { return outcome()->analysis.device(devices_[column]); }
  std::optional<size_t> cell(int row, int column) const { return rows_[row].cells[column]; }
  // The row and column of a cell, unless it is filtered out.
  std::optional<std::pair<int, int>> place(size_t cell) const;
  // One cell of each flag set.
  const Cells& flag_sets() const { return flag_sets_; }
  // The longest word that stands beside a ratio.
  std::string_view longest_mark() const { return longest_mark_; }
  bool same_places(const Matrix& other) const;

  // The table's view, but for a cell that a run has yet to finish.
  CellView view(size_t cell) const;
  std::string explain(size_t cell) const { return table_->explain(cell); }
  // The rows as tab-separated text, with a heading.
  QString as_text() const;

private:
  struct Row {
    QString label;
    std::vector<std::optional<size_t>> cells;

    bool operator==(const Row&) const = default;
  };
  struct Place {
    int row = -1, column = -1;
  };

  void find_rows(const Cells& cells, const QString& filter);
  void sort_rows(int column, bool descending);

  ResultsStore::View view_;
  std::optional<ResultsTable> table_;
  Cells devices_, flag_sets_;
  std::string_view longest_mark_ = "wrong";
  std::vector<Row> rows_;
  std::vector<Place> places_;  // by cell
};

}  // namespace kl::gui
