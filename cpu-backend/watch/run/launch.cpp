#include "cpu-backend/watch/run/launch.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>
#include <mutex>
#include <numeric>

#include "cpu-backend/runtime/clock.h"
#include "cpu-backend/watch/run/group_runner.h"

namespace kl::cpu::watch {
namespace {

/// Hands out the work-groups in short runs of neighbours, since those are the likeliest to race. Any number
/// of runs from the start is a fair sample, unless the groups may wait for their predecessors.
class GroupOrder {
public:
  explicit GroupOrder(const Layout& layout)
      : groups_(layout.groups),
        length_(layout.tables.polls || groups_ < few_groups ? 1 : run_length),
        runs_(llvm::divideCeil(groups_, length_)),
        is_scattered_(!layout.tables.polls && runs_ > 2) {
    if (!is_scattered_) return;
    // Steps of the golden ratio leave the smallest gaps.
    step_ = static_cast<std::uint64_t>(0.618034 * static_cast<double>(runs_ - 2));
    while (std::gcd(step_, runs_ - 2) != 1) ++step_;
  }

  /// The first group of a run and the one after its last. They are equal once none is left.
  std::pair<std::uint64_t, std::uint64_t> next() {
    std::uint64_t run = taken_++;
    if (run >= runs_) return {};
    if (is_scattered_ && run > 0)
      run = run == 1 ? runs_ - 1 : 1 + static_cast<std::uint64_t>(__uint128_t{run - 1} * step_ % (runs_ - 2));
    return {run * length_, std::min(groups_, (run + 1) * length_)};
  }

private:
  static constexpr std::uint64_t run_length = 4;
  static constexpr std::uint64_t few_groups = 256;

  const std::uint64_t groups_, length_, runs_;
  const bool is_scattered_;
  std::uint64_t step_ = 1;
  std::atomic<std::uint64_t> taken_{0};
};

class Run {
public:
  explicit Run(const Layout& layout) : layout_(layout), shared_(layout), order_(layout) {
    outcome_.reaches.resize(layout.storage.size());
    if (layout.request.seconds <= 0) return;
    // A group that has begun gets as long again, since half of one says little.
    const auto budget = static_cast<std::uint64_t>(std::min(layout.request.seconds, 1e6) * 1e9);
    last_start_ns_ = now_ns() + budget;
    shared_.deadline_ns = last_start_ns_ + budget;
  }

  /// One thread's part.
  void work() {
    const auto runner = std::make_unique<GroupRunner>(layout_, shared_);
    std::uint64_t watched = 0;
    if (layout_.request.use == Use::trace) {
      watched = runner->run(layout_.number_of(layout_.request.item)->group);
    } else {
      watched = run_groups(*runner);
    }
    const std::scoped_lock lock(mutex_);
    outcome_.watched_groups += watched;
    collect(runner->observer);
  }

  Outcome finish() && {
    if (shared_.footprint) outcome_.footprint.emplace(std::move(*shared_.footprint));
    return std::move(outcome_);
  }

private:
  std::uint64_t run_groups(GroupRunner& runner) {
    for (std::uint64_t watched = 0;;) {
      const auto [first, last] = order_.next();
      if (first == last) return watched;
      const bool has_end = first == 0 || last == layout_.groups;
      for (std::uint64_t group = first; group < last; ++group) {
        if (now_ns() > last_start_ns_ && group != 0 && group + 1 != layout_.groups) {
          if (has_end && !layout_.tables.polls) continue;
          return watched;
        }
        if (!runner.run(group)) return watched;
        ++watched;
      }
    }
  }

  void collect(Observer& observer) {
    outcome_.findings.add(observer.findings);
    if (observer.races) outcome_.unjudged += observer.races->unjudged;
    for (std::size_t object = 0; object < observer.reaches.size(); ++object) {
      const auto& [read, written] = observer.reaches[object];
      outcome_.reaches[object].read.add(read.begin, read.end);
      outcome_.reaches[object].written.add(written.begin, written.end);
    }
    if (observer.writer && (!outcome_.writer || outcome_.writer->item < observer.writer->item))
      outcome_.writer = observer.writer;
    if (observer.gpu)
      (outcome_.counts ? *outcome_.counts : outcome_.counts.emplace(layout_.tables))
          .add(observer.gpu->counts);
    if (observer.tracer) outcome_.tracer.emplace(std::move(*observer.tracer));
  }

  const Layout& layout_;
  Shared shared_;
  GroupOrder order_;
  std::uint64_t last_start_ns_ = std::numeric_limits<std::uint64_t>::max();
  std::mutex mutex_;
  Outcome outcome_;
};

}  // namespace

Outcome run_watched(const Layout& layout, ThreadTeam& team, const CodeOptions& options) {
  std::vector<std::pair<std::byte*, std::vector<std::byte>>> originals;
  for (const Storage& storage : layout.storage)
    if (layout.request.undo && storage.is_raced_for && storage.data)
      originals.emplace_back(storage.data, std::vector(storage.data, storage.data + storage.size));

  // Each thread is one task of an ordinary launch, which gives it the kernel's floating-point mode.
  Run run(layout);
  const unsigned threads = options.threads == 0 ? team.size() : std::min(options.threads, team.size());
  const PreparedLaunch tasks{
      .entry = [](const std::byte* self, const LaunchGeometry*, std::byte*, std::uint64_t,
                  std::uint64_t) { reinterpret_cast<Run*>(const_cast<std::byte*>(self))->work(); },
      .task_count = layout.request.use == Use::trace ? 1 : std::min<std::uint64_t>(threads, layout.groups)};
  RunProfile profile{.flush_denormals = options.flush_denormals};
  const std::uint64_t start = now_ns();
  run_kernel(team, tasks, reinterpret_cast<const std::byte*>(&run), profile, 0);

  Outcome outcome = std::move(run).finish();
  outcome.seconds = 1e-9 * static_cast<double>(now_ns() - start);
  if (outcome.watched_groups < layout.groups)
    for (const auto& [data, bytes] : originals) std::ranges::copy(bytes, data);
  return outcome;
}

Extent usual_local_size(const NdRange& range) {
  std::uint64_t room = 256;
  Extent local{};
  for (unsigned d = 0; d < 3; ++d) {
    local[d] = std::min(room, range.global[d]);
    while (range.global[d] % local[d] != 0) --local[d];
    room /= local[d];
  }
  return local;
}

}  // namespace kl::cpu::watch
