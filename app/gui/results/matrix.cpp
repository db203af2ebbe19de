#include "app/gui/results/matrix.h"

#include <QStringList>
#include <cmath>

#include "app/gui/support/text.h"
#include "core/presentation/marks.h"
#include "core/presentation/wording.h"

namespace kl::gui {
namespace {

// A spreadsheet would take a pasted "-cl-mad-enable" for a formula.
QString text_field(const QString& text) {
  const QString line = text.simplified();
  return !line.isEmpty() && QString("=+-@").contains(line.front()) ? "'" + line : line;
}

}  // namespace

Matrix::Matrix(const ResultsStore::View& view, const MatrixOptions& options) : view_(view) {
  if (!view.outcome) return;
  const Analysis& analysis = view.outcome->analysis;
  table_.emplace(analysis, options.compare_with, view.pinned ? &view.pinned->analysis : nullptr);
  const Cells& cells = analysis.cells_of(view.experiment);
  places_.resize(view.outcome->results.cells.size());
  for (const Cells& of_device : analysis.group(cells, facet::device)) {
    for (const size_t cell : of_device) places_[cell].column = columns();
    devices_.push_back(of_device.front());
  }
  for (const Cells& of_set : analysis.group(cells, facet::flags)) {
    if (!analysis.cell(of_set.front()).is_baseline()) flag_sets_.push_back(of_set.front());
  }
  find_rows(cells, options.filter);
  if (options.sort_column >= 0 && options.sort_column < columns())
    sort_rows(options.sort_column, options.descending);
  for (int row = 0; row < rows(); ++row) {
    for (const std::optional<size_t>& cell : rows_[row].cells) {
      if (cell) places_[*cell].row = row;
    }
  }
}

void Matrix::find_rows(const Cells& cells, const QString& filter) {
  const Analysis& analysis = outcome()->analysis;
  const Facets varying = outcome()->summaries.at(view_.experiment).varying;
  const Facets names = varying & (facet::variant | facet::flags);
  const Facets values = varying & (facet::problem | facet::tuning | facet::units);
  const QStringList words = filter.split(' ', Qt::SkipEmptyParts);
  for (const Cells& group : analysis.group(cells, facet::all & ~facet::device)) {
    const QString first = qs(cell_label(analysis, group.front(), names ? names : facet::variant));
    const QString second = qs(cell_label(analysis, group.front(), values));
    Row row{second.isEmpty() ? first : first + "\n" + second,
            std::vector<std::optional<size_t>>(devices_.size())};
    QString searched = row.label + " " + QString(row.label).remove(',');
    for (const size_t cell : group) {
      row.cells[places_[cell].column] = cell;
      const std::string_view mark = correctness(analysis, cell);
      searched += " " + qs(mark);
      const bool beside_ratio = analysis.sound(cell) && analysis.mark(cell) != Mark::correct;
      if (beside_ratio && mark.size() > longest_mark_.size()) longest_mark_ = mark;
    }
    const auto is_found = [&](const QString& word) { return searched.contains(word, Qt::CaseInsensitive); };
    if (std::ranges::all_of(words, is_found)) rows_.push_back(std::move(row));
  }
}

void Matrix::sort_rows(int column, bool descending) {
  const Analysis& analysis = outcome()->analysis;
  std::ranges::stable_sort(rows_, {}, [&](const Row& row) {
    const std::optional<size_t> cell = row.cells[column];
    // Cells that cannot win come last in either direction.
    if (!cell || !analysis.sound(*cell)) return HUGE_VAL;
    return descending ? -analysis.time(*cell).median : analysis.time(*cell).median;
  });
}

std::optional<std::pair<int, int>> Matrix::place(size_t cell) const {
  if (cell >= places_.size() || places_[cell].row < 0) return std::nullopt;
  return std::pair(places_[cell].row, places_[cell].column);
}

bool Matrix::same_places(const Matrix& other) const {
  return devices_ == other.devices_ && rows_ == other.rows_;
}

CellView Matrix::view(size_t cell) const {
  CellView view = table_->view(cell);
  if (view_.running && outcome()->analysis.cell(cell).status == Status::cancelled)
    view.mark.text = view.time.empty() ? "waiting" : "measuring";
  return view;
}

QString Matrix::as_text() const {
  QString text = text_field(qs(view_.experiment));
  for (int column = 0; column < columns(); ++column)
    text += "\t" + text_field(qs(device(column).id)) + "\tverdict\toutput";
  for (const Row& row : rows_) {
    text += "\n" + text_field(row.label);
    for (const std::optional<size_t>& cell : row.cells) {
      const CellView shown = cell ? view(*cell) : CellView();
      for (const std::string& field : {shown.time + " " + shown.spread, shown.standing.text, shown.mark.text})
        text += "\t" + text_field(qs(field));
    }
  }
  return text + "\n";
}

}  // namespace kl::gui
