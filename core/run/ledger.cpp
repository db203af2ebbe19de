#include "core/run/ledger.h"

#include "core/formats/replacing.h"
#include "core/formats/results_file.h"
#include "core/run/launch/headers.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// Saving rewrites the whole file, so its share of the time is bounded to keep a long sweep linear.
constexpr double work_per_save = 10;
/// As much work as this many cells.
constexpr std::size_t search_weight = 100;
constexpr std::size_t most_listing_bytes = 128 << 20;

}  // namespace

Ledger::Ledger(const Session& session, Results& results, const RunOptions& options,
               const RunObserver& observer, Loss loss)
    : session_(session),
      results_(results),
      options_(options),
      observer_(observer),
      loss_(loss),
      planned_(results.cells.size()) {
  for (const Cell& cell : results.cells) {
    progress_.push_back(cell.status == Status::cancelled ? 0 : 1);
    ++(cell.status == Status::cancelled ? to_do_ : finished_);
  }
  if (observer.planned) observer.planned(results);
}

void Ledger::expect_searches(std::size_t count) {
  has_searches_ = count > 0;
  to_do_ += count * search_weight;
}

void Ledger::advance_search(double share) {
  const std::lock_guard lock(mutex_);
  work_done_ += share * search_weight;
}

std::size_t Ledger::add(Cell cell) {
  const std::lock_guard lock(mutex_);
  results_.cells.push_back(std::move(cell));
  progress_.push_back(0);
  if (observer_.cell) observer_.cell(size() - 1, results_.cells.back(), false);
  return size() - 1;
}

void Ledger::report(const std::string& activity) {
  const std::lock_guard lock(mutex_);
  if (!observer_.progress) return;
  Progress progress{activity,
                    finished_,
                    has_searches_ ? 0 : size(),
                    to_do_ > 0 ? std::min(1.0, work_done_ / static_cast<double>(to_do_)) : 1,
                    {}};
  if (progress.fraction > 0.02 && since_start_.seconds() > 1)
    progress.seconds_left = since_start_.seconds() * (1 / progress.fraction - 1);
  observer_.progress(progress);
}

void Ledger::advance(std::size_t index, double fraction) {
  if (fraction <= progress_[index]) return;
  if (index < planned_) work_done_ += fraction - progress_[index];
  finished_ += fraction == 1;
  progress_[index] = fraction;
}

void Ledger::show(std::size_t index, const Cell& cell, double fraction) {
  const std::lock_guard lock(mutex_);
  if (done(index)) return;
  advance(index, std::min(fraction, 0.99));
  // If the run is stopped, the cell stays cancelled but keeps its log.
  results_.cells[index].build = cell.build;
  if (observer_.cell) observer_.cell(index, cell, false);
}

void Ledger::finish(std::size_t index, Cell cell) {
  const std::lock_guard lock(mutex_);
  if (cell.build) {
    for (const Listing& listing : cell.build->listings) listing_bytes_ += listing.text.size();
    if (listing_bytes_ > most_listing_bytes && !cell.build->listings.empty()) {
      Build build = *cell.build;
      build.listings.clear();
      cell.build = std::make_shared<const Build>(std::move(build));
      warn("Generated code is kept only for the first " + format_bytes(most_listing_bytes) +
           "; later cells have just its hash.");
    }
  }
  advance(index, 1);
  results_.cells[index] = std::move(cell);
  unsaved_.push_back(index);
  has_news_ = true;
}

void Ledger::warn(const std::string& warning) {
  const std::lock_guard lock(mutex_);
  if (!has(results_.warnings, warning)) results_.warnings.push_back(warning);
}

void Ledger::checkpoint() {
  const std::lock_guard lock(mutex_);
  constexpr double negligible_seconds = 0.02;
  if (!unsaved_.empty() &&
      (save_seconds_ < negligible_seconds || since_save_.seconds() > work_per_save * save_seconds_))
    flush();
}

/// Measurements in the old file are copied aside for as long as the new one does not make up for them.
void Ledger::save() {
  const std::filesystem::path& path = options_.save_to;
  if (loss_ != Loss::none && !has_news_ && !results_.complete) return;
  const bool needs_copy = loss_ == Loss::for_good || (loss_ == Loss::until_complete && !results_.complete);
  if (needs_copy && earlier_copy_.empty()) {
    const std::filesystem::path copy = free_name(path, "earlier");
    write_file_atomically(copy, read_file(path));
    earlier_copy_ = copy;
  }
  const std::string note = "The earlier results are in " + earlier_copy_.filename().string() + ".";
  std::erase_if(results_.warnings,
                [&](const std::string& text) { return text == note || text.starts_with(not_saved); });
  if (needs_copy) warn(note);
  save_results(results_, path, options_.audience);
  if (std::error_code ignored; !needs_copy) std::filesystem::remove(earlier_copy_, ignored);
}

void Ledger::flush() {
  for (Experiment& experiment : results_.experiments) add_headers_read(session_, experiment);
  results_.duration_seconds = since_start_.seconds();
  const Stopwatch watch;
  try {
    if (!options_.save_to.empty()) save();
  } catch (const Error& error) {
    warn(std::string(not_saved) + error.what() + ".");
  }
  save_seconds_ = watch.seconds();
  since_save_.restart();
  for (const std::size_t index : std::exchange(unsaved_, {})) {
    if (observer_.cell) observer_.cell(index, results_.cells[index], true);
  }
}

void Ledger::close(bool complete) {
  const std::lock_guard lock(mutex_);
  results_.complete = complete;
  flush();
}

}  // namespace kl
