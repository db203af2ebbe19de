#pragma once

#include <map>
#include <vector>

#include "core/guide/guide.h"
#include "core/plan/configurations.h"
#include "core/run/judge/judge.h"
#include "core/run/ledger.h"
#include "core/run/search/compromise.h"
#include "core/run/search/rehearser.h"
#include "core/run/search/screening.h"

namespace kl {

/// What the searches of one problem share.
struct SearchContext {
  const Session& session;
  const RunOptions& options;
  Ledger& ledger;
  ProblemData& data;
  Judge& judge;
  double budget_seconds = 0;
};

/// The search of one problem on one device. Each try becomes a dropped cell of the ledger.
class DeviceSearch {
public:
  /// `start` is one of its starting cells. It has one part in `parts` of the device's tries and seconds.
  DeviceSearch(const SearchContext& context, const Cell& start, std::size_t parts);

  const Device& device() const { return route_.device; }
  bool owns(const Cell& cell) const;
  std::size_t allowed_tries() const { return allowed_tries_; }

  /// Tries a starting cell, whose answer votes.
  void try_start(std::size_t index);
  /// Goes on from the ledger's cells, until its time is spent or only `reserve` of its tries are left.
  void explore(std::size_t reserve);
  /// Those of the points that it has not tried, while it has tries left.
  void try_these(const std::vector<guide::Point>& points);

  Explored explored() const;
  /// The few best cells, and those of these points, to be measured in full. None if that has been done.
  std::vector<std::size_t> finalists(const std::vector<guide::Point>& also) const;

private:
  void take_over_cells();
  void suggest_other_winners();
  std::size_t tries_left() const { return allowed_tries_ - std::min(allowed_tries_, tried_.size()); }
  /// The share of its seconds that are spent; 0 if they have no bound.
  double share_of_time() const;
  bool is_out_of_time() const { return share_of_time() > 1; }
  bool fails_whatever_is_tried() const;
  std::vector<guide::Point> next_points(std::size_t count);
  void rest();
  void try_batch(const std::vector<guide::Point>& points, bool by_the_clock);
  Cell measure(std::size_t index, bool votes);
  void finish(std::size_t index, Cell cell);
  void record(const guide::Point& point, std::size_t index);
  void report(const std::string& activity);

  SearchContext context_;
  const Experiment& experiment_;
  const Route& route_;
  std::optional<int> units_;
  std::size_t allowed_tries_;
  double allowed_seconds_;
  Configurations configurations_;
  guide::Guide guide_;
  Screening screening_;
  Rehearser rehearser_;
  std::map<guide::Point, std::size_t> tried_;  ///< Their cells.
  double earlier_seconds_ = 0;                 ///< Of exploring, before `since_start_`.
  Stopwatch since_start_;
  double progress_ = 0;
  bool has_news_ = false;
  std::uint64_t held_bytes_ = 0;  ///< Of the buffers whose inputs the worker holds.
};

}  // namespace kl
