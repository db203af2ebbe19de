#pragma once

#include <QString>
#include <QStringList>

#include "app/gui/session/results_store.h"

namespace kl::gui {

// What each cell's time is compared with.
struct MatrixBaseline {
  enum class Kind { fastest, device, flags, cell, pinned };
  Kind kind = Kind::fastest;
  std::string name;  // a device's id, a flag set's name or a cell's key

  bool operator==(const MatrixBaseline&) const = default;
};

struct MatrixOptions {
  MatrixBaseline baseline;
  QString filter;        // words that a row's label, or one of its cells' statuses, must all contain
  int sort_column = -1;  // -1 keeps the experiment's order
  bool descending = false;
};

// One cell as the matrix shows it.
struct MatrixEntry {
  enum class Tone { plain, muted, good, warning, bad };

  QString time;  // or the status, for a cell without one
  QString spread;
  QString verdict;
  QString correctness;
  Tone time_tone = Tone::plain, verdict_tone = Tone::muted, correctness_tone = Tone::muted;
  double bar = 0;  // 0 to 1
  bool winner = false;
};

// The cells of one experiment as a table: a column for each device, a row for everything else.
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
  bool same_places(const Matrix& other) const;

  MatrixEntry entry(size_t cell) const;
  QString tooltip(size_t cell) const;
  // The rows as tab-separated text, with a heading.
  QString as_text() const;

private:
  struct Row {
    QString label;
    std::vector<std::optional<size_t>> cells;

    bool operator==(const Row&) const = default;
  };
  struct Extra {
    std::optional<size_t> baseline;  // in the pinned run, when that is the baseline
    double bar = 0;
    int row = -1, column = -1;
  };

  void lay_out(const Cells& cells, const MatrixOptions& options);
  void find_baselines(const Cells& cells, const MatrixBaseline& baseline);
  void scale_bars(const Cells& cells);
  std::optional<Comparison> comparison(size_t cell) const;
  bool unfinished(const Cell& cell) const { return view_.running && cell.status == Status::cancelled; }

  ResultsStore::View view_;
  MatrixBaseline::Kind baseline_kind_ = MatrixBaseline::Kind::fastest;
  Cells devices_, flag_sets_;
  std::vector<Row> rows_;
  std::vector<Extra> extras_;  // by cell
};

}  // namespace kl::gui
