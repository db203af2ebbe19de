#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"
#include "core/presentation/table.h"

namespace kl {

/// What each cell's time is divided by.
struct CompareWith {
  enum class Kind { fastest, device, flags, cell, pinned };
  Kind kind = Kind::fastest;
  std::string name;  ///< A device's id, a flag set's name or a cell's key.

  bool operator==(const CompareWith&) const = default;
};

/// One cell, as every output shows it.
struct CellView {
  std::string time;    ///< "1.25 ms"; empty for a cell that has none.
  std::string spread;  ///< "±0.8%".
  double bar = 0;      ///< The time against the slowest of its problem, up to 1.
  Entry standing;      ///< "fastest", "2.31× slower"; empty for a cell that is not sound.
  Entry mark;
  bool winner = false;
};

/// The one table of results. The terminal and the reports draw list(), and the window lays out the same
/// views as a matrix. The analyses must outlive it.
class ResultsTable {
public:
  enum class Medium { terminal, page };

  explicit ResultsTable(const Analysis& analysis, const CompareWith& compare_with = {},
                        const Analysis* pinned = nullptr);

  /// Empty unless the cell and another to compare it with are both sound, and give the same answer.
  std::optional<Comparison> comparison(std::size_t cell) const;
  CellView view(std::size_t cell) const;
  /// The view in whole sentences, a line each, for a tooltip.
  std::string explain(std::size_t cell) const;
  /// A row for each cell, by problem and fastest first. Of a long sweep it keeps the best, and says so.
  Table list(std::string_view experiment, Medium medium) const;

private:
  void find_denominators(const Cells& cells, const CompareWith& compare_with);
  void scale_bars(Cells problem);
  bool output_changed(std::size_t cell) const;
  Entry standing(std::size_t cell) const;

  const Analysis* analysis_;
  CompareWith::Kind kind_;
  const Analysis* other_run_;  ///< The one that holds the denominators: the pinned run, or else this one.
  std::vector<std::optional<std::size_t>> denominators_;
  std::vector<double> bars_;
};

}  // namespace kl
