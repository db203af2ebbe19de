#include "core/capture/layer/candidate.h"

#include <algorithm>
#include "core/support/names.h"

namespace kl::layer {
namespace {

/// A launch is worth capturing again at twice the work-items, or after one that took four times as long.
constexpr std::uint64_t larger = 2;
constexpr std::uint64_t slower = 4;
/// Below this, a slow launch is more likely the machine's noise.
constexpr std::uint64_t least_slow_ns = 200'000;
/// Of launches 1, 2, 4... that are tried in search of one that writes something.
constexpr int attempts_for_output = 5;
/// A launch that wrote nothing cannot be checked, so it must take this many times as long to be preferred.
constexpr std::uint64_t worth_of_output = 10;

/// Captured whatever their size, and preferred unless they are far smaller or quicker than the one that is
/// kept.
constexpr std::array<std::uint64_t, 4> milestones{8, 64, 512, 4096};
constexpr std::uint64_t far_quicker = 16;

/// Capturing kernels again may take this long, and this share of the time so far.
constexpr double repeats_allowance_ns = 0.5e9;
constexpr double repeats_share = 0.02;

struct Repeats {
  std::int64_t start_ns = journal::now_ns();
  std::atomic<std::int64_t> spent_ns = 0;

  bool has_time() const {
    return static_cast<double>(spent_ns) <
           repeats_allowance_ns + repeats_share * static_cast<double>(journal::now_ns() - start_ns);
  }
};

std::uint64_t worth(const Candidate::Outcome& outcome) {
  return outcome.time_ns * (outcome.changed ? worth_of_output : 1);
}

}  // namespace

Candidate::Candidate(const journal::Subject& subject, std::shared_ptr<const Program> source)
    : kernel(subject.kernel), program(std::move(source)), meter(subject) {
  per_process<Repeats>();
  if (instructions.max_bytes == 0 || (!instructions.kernels.empty() && !has(instructions.kernels, kernel)))
    return;
  if (program->obstacle.empty()) {
    wanted_launch_ = std::max<std::uint64_t>(1, instructions.launch);
  } else {
    recorder().note({.about = meter.subject, .obstacle = program->obstacle});
  }
}

bool Candidate::claim_due() {
  if (claimed_.exchange(true)) return false;
  const bool may = attempts_ == 0 || (instructions.launch == 0 && per_process<Repeats>().has_time());
  if (!may) claimed_ = false;
  return may;
}

bool Candidate::prefers(const Outcome& outcome) const {
  if (!kept_ || worth(outcome) > worth(*kept_)) return true;
  if (!outcome.changed) return false;
  // A first launch's time may include compiling, so size counts as well.
  if (outcome.work_items > kept_->work_items) return true;
  return outcome.number >= milestones.front() && larger * outcome.work_items >= kept_->work_items &&
         (kept_->number == 1 || far_quicker * outcome.time_ns >= kept_->time_ns);
}

void Candidate::keep(const Outcome& outcome) {
  kept_ = outcome;
  is_lost_ = false;
}

void Candidate::lose() {
  kept_.reset();
  is_lost_ = true;
  if (instructions.launch == 0) wanted_launch_ = 2 * launches;
}

void Candidate::conclude(const std::optional<Outcome>& outcome, std::int64_t spent_ns) {
  if (attempts_ > 0) per_process<Repeats>().spent_ns += spent_ns;
  if (outcome) {
    ++attempts_;
    has_changed_ |= outcome->changed;
    const bool goes_on = instructions.launch == 0;
    const auto milestone = std::ranges::upper_bound(milestones, launches.load());
    const bool lacks_one = is_lost_ || (!has_changed_ && attempts_ < attempts_for_output);
    wanted_launch_ = !goes_on                        ? never
                     : lacks_one                     ? 2 * launches
                     : milestone != milestones.end() ? *milestone
                                                     : never;
    const std::uint64_t items = larger * std::max<std::uint64_t>(1, outcome->work_items);
    if (goes_on) wanted_items_ = attempts_ == 1 ? items : std::max<std::uint64_t>(items, wanted_items_);
    if (goes_on)
      wanted_ns_ =
          std::max(least_slow_ns, slower * std::max<std::uint64_t>(outcome->time_ns, meter.longest_ns));
  }
  claimed_ = false;
}

}  // namespace kl::layer
