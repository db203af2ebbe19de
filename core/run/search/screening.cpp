#include "core/run/search/screening.h"

#include <algorithm>
#include <cmath>

#include <array>
#include "core/model/doubts.h"
#include "core/stats/estimate.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// A try takes its next turn only while its best sample is within these multiples of the best time.
constexpr std::array ratios_to_go_on{3.0, 1.5, 1.2, 1.1};
/// One launch that is shorter than this says little, and more cost little.
constexpr double shortest_telling_ns = 5e6;
constexpr double turns_per_budget = 50;

constexpr double least_patience_seconds = 2;
constexpr double patience_in_round_trips = 20;
constexpr double patience_in_builds = 4;

/// Empty when the driver does not show its code.
std::string identity_of(const Trial& trial) {
  if (!trial.cell.build || trial.cell.build->code_hash.empty()) return "";
  Job job = trial.job();
  job.cell = 0;
  return trial.cell.build->code_hash + content_hash(protocol::encode(job));
}

}  // namespace

void Screening::note(const Cell& cell) {
  if (cell.build) longest_build_ns_ = std::max(longest_build_ns_, cell.build->time_ns);
  const double time = has_answer(cell) ? median(cell.samples_ns) : 0;
  if (time == 0 || (best_ns_ > 0 && time >= best_ns_)) return;
  best_ns_ = time;
  best_round_trip_ns_ = cell.upload.time_ns + std::max(cell.wall_ns, time) + cell.download.time_ns;
}

double Screening::patience_seconds() const {
  if (best_ns_ == 0) return timeout_seconds_;
  // A CPU driver's first launch also compiles.
  const double needed_ns =
      patience_in_round_trips * best_round_trip_ns_ + (on_cpu_ ? patience_in_builds * longest_build_ns_ : 0);
  return std::min(timeout_seconds_, least_patience_seconds + std::ceil(needed_ns * 1e-9));
}

void Screening::start(Trial& trial) const {
  const double patience = patience_seconds();
  trial.limit_launches(patience);
  trial.start();
  trial.limit_launches(timeout_seconds_);
  if (trial.cell.status != Status::timeout || trial.cell.stage == Stage::build ||
      patience == timeout_seconds_)
    return;
  trial.cell.status = Status::skipped;
  trial.cell.message = "it was cut short after " + format_exact(patience) + " s, as far slower than the best";
}

void Screening::sample(Trial& trial) {
  Cell& cell = trial.cell;
  const std::string identity = identity_of(trial);
  if (const auto twin = sampled_.find(identity); twin != sampled_.end()) {
    cell.samples_ns = twin->second.kernel_ns;
    cell.turns = twin->second.turns;
    cell.wall_ns = twin->second.wall_ns;
    cell.shares_samples = true;
    return;
  }
  for (const double ratio : ratios_to_go_on) {
    const double least = std::ranges::min(cell.samples_ns);
    const bool is_telling = !cell.turns.empty() || least > shortest_telling_ns;
    if (is_telling && best_ns_ > 0 && least > ratio * best_ns_) break;
    trial.take_turn(budget_seconds_ / turns_per_budget);
    if (!trial.running()) return;
  }
  trial.settle();
  if (!identity.empty()) sampled_[identity] = {cell.samples_ns, cell.turns, cell.wall_ns};
}

}  // namespace kl
