#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/colour.h"
#include "core/analysis/comparison.h"
#include "core/results/results.h"

namespace kl {

/// Indices into Results::cells.
using Cells = std::vector<std::size_t>;

/// The ways in which the cells of one experiment differ, as bits.
using Facets = unsigned;
namespace facet {
inline constexpr Facets device = 1, variant = 2, tuning = 4, flags = 8, units = 16, problem = 32, all = 63;
}

/// The fastest correct cell of a group, and those that cannot be told from it.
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
  Colour colour(std::string_view device_id) const { return colours_[device_id]; }

  /// The names of those that have cells, in order.
  const std::vector<std::string>& experiments() const { return names_; }
  const Cells& cells_of(std::string_view experiment) const;
  /// The parameters that are swept in their own right: neither constant nor derived from earlier ones.
  const std::vector<std::string>& swept(std::string_view experiment) const;

  const Estimate& time(std::size_t index) const { return times_[index]; }
  /// Upload, launch and download, by the host's clock.
  double time_with_transfers(std::size_t index) const;
  bool timed(std::size_t index) const { return times_[index].median > 0; }
  /// Timed and not known to be wrong: only such a cell can win.
  bool sound(std::size_t index) const { return timed(index) && cell(index).status == Status::ok; }

  Comparison compare(std::size_t index, std::size_t baseline) const;
  /// The fastest sound cell for the same experiment and problem.
  std::optional<std::size_t> winner(std::size_t index) const;
  std::optional<std::size_t> fastest(const Cells& cells) const;
  std::optional<Ranking> rank(const Cells& cells) const;
  /// The fastest sound cell of each group that has one, fastest first.
  Cells fastest_by(const Cells& cells, Facets facets) const;

  /// Splits cells of one experiment into groups that agree on `facets`, in order of first appearance.
  std::vector<Cells> group(const Cells& cells, Facets facets) const;
  Cells matching(const Cells& cells, std::size_t model, Facets facets) const;
  Facets varying(const Cells& cells) const;
  /// The cells of the problem that conclusions speak of: the longest among those that most devices solved.
  Cells main_problem(std::string_view experiment) const;

  /// The chosen facets of a cell: "pocl · tiled · wg=64 · unoptimised".
  std::string label(std::size_t index, Facets facets, std::string_view separator = " · ") const;
  /// "16,384", or "auto" for a local size that is left to the driver.
  std::string value_label(std::string_view experiment, std::string_view parameter, double value) const;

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
  std::vector<std::optional<std::size_t>> winners_;
  std::vector<std::string> names_;
  std::map<std::string, ExperimentIndex, std::less<>> experiments_;
  std::map<std::string, Device, std::less<>> devices_;
  DeviceColours colours_;
};

/// Whether a cell's output is right, in a few words: "correct", "unchecked", "wrong", "build-failed".
std::string_view correctness(const Cell& cell);

/// The cell's rate in GFLOP/s or, without an operation count, in GB/s. Empty without either.
std::string describe_rate(const Cell& cell, double nanoseconds);

}  // namespace kl
