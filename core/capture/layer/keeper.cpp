#include "core/capture/layer/keeper.h"

#include <list>
#include <set>

#include <algorithm>
#include "core/capture/layer/events.h"
#include "core/capture/layer/snapshot.h"
#include "core/capture/layer/store.h"

namespace kl::layer {
namespace {

using Moment = Snapshot::Moment;

/// A first launch that returns this much later than its kernel ran was compiled by the driver meanwhile.
constexpr std::int64_t least_compile_ns = 5'000'000;

/// Decides which snapshots stay on the disk.
class Keeper {
public:
  /// The inputs of a kernel's first launch, in case that launch ends the program.
  void keep_inputs(Candidate& candidate, const Snapshot& snapshot, std::uint64_t number) {
    const std::lock_guard lock(mutex_);
    if (!candidate.is_kept()) write(candidate, snapshot, snapshot.describe(false), number);
  }

  /// Makes room by forgetting kernels that have taken less time.
  void keep(Candidate& candidate, const Snapshot& snapshot, const RecordedLaunch& launch,
            const Candidate::Outcome& outcome) {
    const std::lock_guard lock(mutex_);
    if (!candidate.prefers(outcome)) return;
    const std::string no_room = "kernels that took more time filled the limit on disk space";
    while (!write(candidate, snapshot, launch, outcome.number)) {
      Candidate* least = nullptr;
      for (Candidate* other : holders_) {
        if (other != &candidate && (least == nullptr || other->meter.total_ns < least->meter.total_ns))
          least = other;
      }
      if (least == nullptr) throw Error("its inputs and outputs exceed the limit on disk space");
      if (least->meter.total_ns >= candidate.meter.total_ns) throw Error(no_room);
      forget(*least, no_room);
    }
    candidate.keep(outcome);
  }

  /// An earlier launch stays.
  void give_up(Candidate& candidate, const std::string& why) {
    const std::lock_guard lock(mutex_);
    if (!candidate.is_kept()) forget(candidate, why);
  }

private:
  bool write(Candidate& candidate, const Snapshot& snapshot, RecordedLaunch launch, std::uint64_t number) {
    std::vector<std::string_view> contents;
    for (std::size_t i = 0; i < launch.memories.size(); ++i) {
      contents.push_back(snapshot.contents(i, Moment::before));
      contents.push_back(launch.memories[i].changed ? snapshot.contents(i, Moment::after) : "");
    }
    const std::optional<std::vector<std::string>> files = store_.put(contents);
    if (!files) return false;
    for (std::size_t i = 0; i < launch.memories.size(); ++i) {
      launch.memories[i].before = (*files)[2 * i];
      launch.memories[i].after = (*files)[2 * i + 1];
    }
    launch.kernel = candidate.kernel;
    launch.sources = candidate.program->sources;
    launch.number = number;
    recorder().note({.about = candidate.meter.subject, .launch = std::move(launch)});
    store_.release(std::exchange(candidate.files, *files));
    holders_.insert(&candidate);
    return true;
  }

  void forget(Candidate& candidate, const std::string& why) {
    recorder().note({.about = candidate.meter.subject, .forgets_launch = true, .obstacle = why});
    store_.release(std::exchange(candidate.files, {}));
    candidate.lose();
    holders_.erase(&candidate);
  }

  std::mutex mutex_;
  Store store_;
  std::set<Candidate*> holders_;
};

/// One launch on its way to the keeper. A step that fails ends the capture, and never the launch.
class Attempt {
public:
  Attempt(Candidate& candidate, const Launch& launch, const Arguments& arguments)
      : candidate_(candidate),
        launch_(launch),
        number_(candidate.launches + 1),
        work_items_(launch.work_items()) {
    step([&] { snapshot_.emplace(launch, arguments, instructions.max_bytes); });
    waits_ = may_wait() && !(snapshot_ && snapshot_->has_shared_atomics());
  }

  cl_int run(Queue& queue, cl_event* event) {
    Launch launch = launch_;
    std::vector<cl_event> before(launch.waits,
                                 launch.waits + (launch.waits != nullptr ? launch.wait_count : 0));
    if (waits_ && snapshot_) {
      next.clFinish(launch.queue);
      if (!before.empty()) next.clWaitForEvents(before.size(), before.data());
      step([&] { read_inputs(); });
    } else if (snapshot_) {
      step([&] {
        const std::vector<cl_event> reads = snapshot_->read(Moment::before, or_null(before));
        if (reads.empty()) return;
        before = reads;
        launch.wait_count = before.size();
        launch.waits = before.data();
      });
    }
    const std::int64_t start_ns = journal::now_ns();
    cl_int code = CL_SUCCESS;
    const auto enqueue = [&](cl_event* place) { return (code = launch.enqueue(place)) == CL_SUCCESS; };
    queue.clock.measure(candidate_.meter.stratum(work_items_), 0, kernel_.place(), enqueue, true);
    if (code != CL_SUCCESS) return code;
    ++candidate_.launches;
    HeldEvent stand_in;
    if (waits_ && obstacle_.empty()) {
      await_kernel(start_ns);
      step([&] { wait_for(snapshot_->read(Moment::after, {})); });
    } else {
      step([&] { stand_in = defer_outputs(); });
    }
    if (event == nullptr) return code;
    *event = stand_in.get() != nullptr ? stand_in.get() : kernel_.get();
    next.clRetainEvent(*event);
    if (stand_in.get() != nullptr) disguise(*event, kernel_.get());
    return code;
  }

  bool is_over() const {
    return (!snapshot_ || snapshot_->is_idle()) &&
           (kernel_.get() == nullptr || !obstacle_.empty() || has_ended(kernel_.get()));
  }

  void finish() {
    Keeper& keeper = per_process<Keeper>();
    if (kernel_.get() == nullptr) {
      keeper.give_up(candidate_, "");
      candidate_.conclude(std::nullopt, spent_ns_);
      return;
    }
    QueueClock::collect_all();
    Candidate::Outcome outcome{
        .work_items = work_items_, .time_ns = duration_of(kernel_.get()), .number = number_};
    // The inputs of a launch that the driver ended are worth keeping, and are all that there is.
    const bool has_failed = status_of(kernel_.get()) < 0;
    if (!has_failed) {
      step([&] {
        if (snapshot_->is_spoilt()) throw Error("the driver failed to read its memory");
        if (snapshot_->follow_pointers())
          throw Error("it points to shared memory that could not be read in time");
        const RecordedLaunch recorded = snapshot_->describe(true);
        outcome.changed = std::ranges::any_of(recorded.memories, &RecordedMemory::changed);
        keeper.keep(candidate_, *snapshot_, recorded, outcome);
      });
      if (!obstacle_.empty()) keeper.give_up(candidate_, obstacle_);
    }
    candidate_.conclude(outcome, spent_ns_);
  }

private:
  /// OpenCL wants null for an empty list.
  static std::span<const cl_event> or_null(const std::vector<cl_event>& events) {
    return events.empty() ? std::span<const cl_event>() : events;
  }

  static void wait_for(const std::vector<cl_event>& events) {
    if (!events.empty()) check(next.clWaitForEvents(events.size(), events.data()), "reading its memory");
  }

  template <class Action>
  void step(const Action& action) {
    if (!obstacle_.empty()) return;
    const std::int64_t start_ns = journal::now_ns();
    try {
      action();
    } catch (const std::bad_alloc&) {
      obstacle_ = "there was no memory for a copy of its data";
    } catch (const std::exception& error) {
      obstacle_ = error.what();
    }
    const std::int64_t end_ns = journal::now_ns();
    spent_ns_ += end_ns - start_ns;
    recorder().add_host_time(Activity::capture, start_ns, end_ns);
  }

  void read_inputs() {
    do {
      wait_for(snapshot_->read(Moment::before, {}));
    } while (snapshot_->follow_pointers());
    per_process<Keeper>().keep_inputs(candidate_, *snapshot_, number_);
  }

  void await_kernel(std::int64_t start_ns) {
    next.clWaitForEvents(1, kernel_.place());
    const std::int64_t began_ns = journal::now_ns() - static_cast<std::int64_t>(duration_of(kernel_.get()));
    if (began_ns - start_ns > least_compile_ns) recorder().add_host_time(Activity::build, start_ns, began_ns);
  }

  /// Returns an event that ends after the reads. Whatever the program orders after the kernel must follow
  /// those.
  HeldEvent defer_outputs() {
    const std::vector<cl_event> reads = snapshot_->read(Moment::after, {kernel_.place(), 1});
    HeldEvent marker;
    if (!reads.empty())
      check(next.clEnqueueMarkerWithWaitList(launch_.queue, reads.size(), reads.data(), marker.place()),
            "clEnqueueMarkerWithWaitList");
    return marker;
  }

  Candidate& candidate_;
  Launch launch_;  ///< Its arrays last only as long as the program's call.
  std::uint64_t number_;
  std::uint64_t work_items_;
  std::optional<Snapshot> snapshot_;
  bool waits_ = false;
  HeldEvent kernel_;
  std::string obstacle_;
  std::int64_t spent_ns_ = 0;
};

struct Deferred {
  std::mutex mutex;
  std::list<Attempt> attempts;
  std::atomic<bool> has_any = false;
};

}  // namespace

cl_int launch_and_capture(Candidate& candidate, Queue& queue, const Launch& launch,
                          const Arguments& arguments, cl_event* event) {
  std::list<Attempt> own;
  const cl_int code = own.emplace_back(candidate, launch, arguments).run(queue, event);
  if (own.front().is_over()) {
    own.front().finish();
    return code;
  }
  auto& deferred = per_process<Deferred>();
  const std::lock_guard lock(deferred.mutex);
  deferred.attempts.splice(deferred.attempts.end(), own);
  deferred.has_any = true;
  return code;
}

void finish_deferred_captures() {
  auto& deferred = per_process<Deferred>();
  if (!deferred.has_any) return;
  std::list<Attempt> over;
  {
    const std::lock_guard lock(deferred.mutex);
    for (auto attempt = deferred.attempts.begin(); attempt != deferred.attempts.end();) {
      const auto current = attempt++;
      if (current->is_over()) over.splice(over.end(), deferred.attempts, current);
    }
    deferred.has_any = !deferred.attempts.empty();
  }
  for (Attempt& attempt : over) attempt.finish();
}

}  // namespace kl::layer
