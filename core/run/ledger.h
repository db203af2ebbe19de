#pragma once

#include <mutex>
#include <vector>

#include "core/run/keep/resume.h"
#include "core/run/lab.h"
#include "core/support/stopwatch.h"

namespace kl {

/// A run's results, its file and its observer. A cell is announced as finished only once it is on disk.
/// Several machines' threads may use it at once.
class Ledger {
public:
  /// `loss` is what replacing the file would cost, if there is one.
  Ledger(const Session& session, Results& results, const RunOptions& options, const RunObserver& observer,
         Loss loss = Loss::none);

  /// Whether the cell needs no more work: skipped in the plan, resumed, or finished.
  bool done(std::size_t index) const { return progress_[index] == 1; }
  const Cell& cell(std::size_t index) const { return results_.cells[index]; }

  std::size_t size() const { return results_.cells.size(); }

  /// Counts searches towards the progress. Each then advances by shares that add up to 1.
  void expect_searches(std::size_t count);
  void advance_search(double share);
  /// A cell that a search has chosen. Returns its index. No other thread may be using the ledger, and
  /// references to cells end.
  std::size_t add(Cell cell);

  void report(const std::string& activity);
  /// Shows an unfinished cell, which is `fraction` of the way.
  void show(std::size_t index, const Cell& cell, double fraction);
  /// A cell may be finished again, with better samples.
  void finish(std::size_t index, Cell cell);
  void warn(const std::string& warning);
  /// Saves and announces the finished cells, unless saving would take more than a small share of the run.
  void checkpoint();
  void close(bool complete);

private:
  void advance(std::size_t index, double fraction);
  void flush();
  void save();

  const Session& session_;
  Results& results_;
  const RunOptions& options_;
  const RunObserver& observer_;
  Loss loss_;
  std::filesystem::path earlier_copy_;
  bool has_news_ = false;
  std::recursive_mutex mutex_;
  std::vector<double> progress_;
  std::vector<std::size_t> unsaved_;
  std::size_t finished_ = 0;
  std::size_t planned_ = 0;  ///< The cells before the first that a search added.
  bool has_searches_ = false;
  std::size_t to_do_ = 0;
  double work_done_ = 0;
  std::size_t listing_bytes_ = 0;
  Stopwatch since_start_;
  Stopwatch since_save_;
  double save_seconds_ = 0;
};

}  // namespace kl
