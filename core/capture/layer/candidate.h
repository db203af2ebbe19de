#pragma once

#include "core/capture/layer/programs.h"
#include "core/capture/layer/timing.h"

namespace kl::layer {

/// One kernel of one source on one device, and which of its launches to capture. Nobody knows which kernels
/// matter until the program has ended, so each one's first launch is captured. A later launch is captured as
/// well when it is much larger or slower, or while no captured one has changed its memory. So are a few at
/// widening intervals, because a program's first launches are often trials on made-up data.
class Candidate {
public:
  Candidate(const journal::Subject& subject, std::shared_ptr<const Program> source);

  /// Whether the next launch is to be captured. If so, and only then, call `conclude`.
  bool claim(std::uint64_t work_items) {
    const bool is_due =
        work_items >= wanted_items_ || launches + 1 >= wanted_launch_ || meter.longest_ns > wanted_ns_;
    return is_due && claim_due();
  }

  struct Outcome {
    std::uint64_t work_items = 0;
    std::uint64_t time_ns = 0;
    bool changed = false;
    std::uint64_t number = 0;  ///< From 1.
  };
  /// Whether that launch would make a better experiment than the one that is kept.
  bool prefers(const Outcome& outcome) const;
  /// `spent_ns` is what capturing cost. No outcome: the driver refused the launch, which is then not counted.
  void conclude(const std::optional<Outcome>& outcome, std::int64_t spent_ns);

  const std::string kernel;
  const std::shared_ptr<const Program> program;
  Meter meter;
  std::atomic<std::uint64_t> launches = 0;

  // The keeper's, under its lock.
  bool is_kept() const { return kept_.has_value(); }
  void keep(const Outcome& outcome);
  /// The kernel may yet grow to matter, so it is tried again after as many launches as it has had.
  void lose();
  std::vector<std::string> files;

private:
  bool claim_due();

  static constexpr std::uint64_t never = UINT64_MAX;
  std::atomic<std::uint64_t> wanted_items_ = never;
  std::atomic<std::uint64_t> wanted_launch_ = never;
  std::atomic<std::uint64_t> wanted_ns_ = never;
  std::atomic<bool> claimed_ = false;
  std::optional<Outcome> kept_;
  std::atomic<bool> is_lost_ = false;
  int attempts_ = 0;
  bool has_changed_ = false;
};

}  // namespace kl::layer
