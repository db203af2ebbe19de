#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/comparison.h"
#include "core/model/results.h"

namespace kl {

/// Indices into Results::cells.
using Cells = std::vector<std::size_t>;

/// The ways in which the cells of one experiment differ, as bits.
using Facets = unsigned;
namespace facet {
inline constexpr Facets device = 1, variant = 2, tuning = 4, flags = 8, units = 16, problem = 32, all = 63;
}

/// What is known of a cell's answer. Only `correct` is shown with a tick.
enum class Mark {
  correct,    ///< It matches expected data or the reference baseline.
  reference,  ///< It is what the others are checked against.
  agrees,     ///< With no reference, it agrees with other drivers or variants.
  unchecked,  ///< Check::gap says why.
  doubtful,   ///< It has a finding; or no reference vouches for it, and its kernel faulted in another cell.
  failed      ///< Its status is not `ok`.
};

/// Whether two cells' generated code differs. Empty when a driver shows none.
std::optional<bool> code_changed(const Cell& before, const Cell& after);

/// The fastest sound cell of a group, and those that cannot be told from it.
struct Ranking {
  std::size_t best = 0;
  Cells ties;  ///< Fastest first, without `best`.
};

/// Results, indexed for asking questions. Building it takes one pass over the samples, and nothing that is
/// built on it compares all pairs of cells. The results must outlive it and stay unchanged; they may be those
/// of an unfinished run.
class Analysis {
public:
  explicit Analysis(const Results& results);
  explicit Analysis(Results&&) = delete;

  const Results& results() const { return *results_; }
  const Cell& cell(std::size_t index) const { return results_->cells[index]; }
  /// One with only an id, if the results do not describe it.
  const Device& device(std::size_t index) const { return devices_.find(cell(index).device)->second; }

  /// The names of those that have cells, in order.
  const std::vector<std::string>& experiments() const { return names_; }
  const Cells& cells_of(std::string_view experiment) const;
  /// The parameters that are swept in their own right: neither constant nor derived from earlier ones.
  const std::vector<std::string>& swept(std::string_view experiment) const;

  const Estimate& time(std::size_t index) const { return times_[index]; }
  /// Upload, launch and download, by the host's clock.
  double time_with_transfers(std::size_t index) const;
  bool timed(std::size_t index) const { return times_[index].median > 0; }
  Mark mark(std::size_t index) const;
  /// The cell whose fault makes this one doubtful.
  std::optional<std::size_t> doubted_by(std::size_t index) const { return doubts_[index]; }
  /// Timed, with a real answer that is neither wrong nor in doubt: only such a cell can win or has a ratio.
  bool sound(std::size_t index) const;

  /// A dropped cell's few samples never show that it is the faster one.
  Comparison compare(std::size_t index, std::size_t baseline) const;
  /// The fastest sound cell for the same experiment and problem.
  std::optional<std::size_t> winner(std::size_t index) const;
  /// A cell that was dropped after a few samples is the fastest only among its like.
  std::optional<std::size_t> fastest(const Cells& cells) const;
  std::optional<Ranking> rank(const Cells& cells) const;
  /// By time: first the sound cells, then those of them that were dropped, then the rest.
  Cells best_first(Cells cells) const;
  /// The fastest sound cell of each group that has one, best first.
  Cells fastest_by(const Cells& cells, Facets facets) const;

  /// Splits cells of one experiment into groups that agree on `facets`, in order of first appearance.
  std::vector<Cells> group(const Cells& cells, Facets facets) const;
  Cells matching(const Cells& cells, std::size_t model, Facets facets) const;
  Facets varying(const Cells& cells) const;
  /// The cells of the problem that conclusions speak of: the longest among those that most devices solved.
  Cells main_problem(std::string_view experiment) const;

  /// Whether the parameter is a local size, whose 0 leaves the choice to the driver.
  bool is_local_size(std::string_view experiment, std::string_view parameter) const;

private:
  static constexpr std::size_t facet_count = 6;
  using Coordinates = std::array<int, facet_count>;
  struct ExperimentIndex {
    Cells cells;
    std::vector<std::string> swept;
    std::vector<std::string> automatic;  ///< Parameters whose 0 means "auto".
  };

  Coordinates coordinates(std::size_t index, Facets facets) const;
  const ExperimentIndex& index_of(std::string_view experiment) const;

  const Results* results_;
  std::vector<Estimate> times_;
  std::vector<Coordinates> coordinates_;  ///< Each facet's value, as a number.
  std::vector<std::optional<std::size_t>> doubts_;
  std::vector<std::optional<std::size_t>> winners_;
  std::vector<std::string> names_;
  std::map<std::string, ExperimentIndex, std::less<>> experiments_;
  std::map<std::string, Device, std::less<>> devices_;
};

}  // namespace kl
