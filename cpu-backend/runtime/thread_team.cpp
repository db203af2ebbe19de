#include "cpu-backend/runtime/thread_team.h"

#include <algorithm>
#include <cmath>

#include "cpu-backend/runtime/clock.h"
#include "cpu-backend/runtime/work_shares.h"

namespace kl::cpu {
namespace {

/// The least work that repays handing it to another thread.
constexpr double min_share_ns = 5'000;

/// The least work that repays claiming it from a share.
constexpr double min_claim_ns = 1'000;

/// A job that is expected to be short runs this part of itself before the expectation is trusted.
constexpr std::uint64_t probe_divisor = 8;

unsigned useful_threads(double task_ns, std::uint64_t task_count, unsigned limit) {
  const auto tasks = static_cast<double>(task_count);
  const double worthwhile = task_ns > 0 ? std::min(tasks, task_ns * tasks / min_share_ns) : tasks;
  return static_cast<unsigned>(std::clamp<double>(worthwhile, 1, limit));
}

/// The time of one task, which is never the 0 that stands for "unknown".
double per_task(std::uint64_t elapsed_ns, std::uint64_t tasks) {
  return static_cast<double>(elapsed_ns + 1) / static_cast<double>(tasks);
}

}  // namespace

double ThreadTeam::run(const Job& job, const Body& body) {
  const std::uint64_t count = job.task_count;
  const unsigned limit = job.max_threads == 0 ? size_ : std::min(size_, job.max_threads);
  if (count <= 1 || limit == 1) {
    if (count == 0) return job.task_ns;
    body(0, count);
    if (job.leave) job.leave();
    return job.task_ns;
  }
  if (const unsigned threads = useful_threads(job.task_ns, count, limit); threads > 1) {
    return share_out(0, job, threads, body);
  }

  // The same kernel can take far longer with other arguments.
  const std::uint64_t probed = std::max<std::uint64_t>(count / probe_divisor, 1);
  const std::uint64_t start = now_ns();
  body(0, probed);
  const std::uint64_t elapsed = now_ns() - start;
  if (static_cast<double>(elapsed) > 2 * min_share_ns) {
    if (job.leave) job.leave();
    Job longer = job;
    longer.task_ns = per_task(elapsed, probed);
    return share_out(probed, longer, useful_threads(longer.task_ns, count - probed, limit), body);
  }
  body(probed, count);
  if (job.leave) job.leave();
  // Reading the clock again would take as long as the shortest jobs do.
  return count == 2 ? per_task(elapsed, probed) : per_task(now_ns() - start, count);
}

double ThreadTeam::share_out(std::uint64_t first, const Job& job, unsigned threads, const Body& body) {
  const double grain = job.task_ns > 0 ? std::ceil(min_claim_ns / job.task_ns) : 1;
  WorkShares shares({first, job.task_count}, threads, static_cast<std::uint64_t>(grain));
  double task_ns = job.task_ns;

  const auto work = [&](unsigned member) {
    const std::uint64_t start = now_ns();
    std::uint64_t done = 0;
    while (const auto tasks = shares.claim(member)) {
      body(tasks->first, tasks->last);
      done += tasks->last - tasks->first;
    }
    if (job.leave && done > 0) job.leave();
    // Measured within one thread, since the time that workers take to wake says nothing about the tasks.
    if (member == 0 && done > 0) task_ns = per_task(now_ns() - start, done);
  };
  arena_.run(threads, std::ref(work));
  return task_ns;
}

}  // namespace kl::cpu
