#include <sys/time.h>
#include <ucontext.h>

#include <atomic>
#include <csignal>

#include "core/formats/watch_fields.h"
#include "core/support/stopwatch.h"
#include "core/worker/backend/backend.h"
#include "core/worker/opencl/watch.h"
#include "core/worker/opencl/watch_calls.h"

namespace kl::worker {
namespace {

/// Notes where the process's threads are, each time that they have used another slice of processor time.
class Sampler {
public:
  Sampler() {
    count = 0;
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    action.sa_sigaction = [](int, siginfo_t*, void* context) {
      if (const std::size_t index = count++; index < addresses.size())
        addresses[index] = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
    };
    sigaction(SIGPROF, &action, nullptr);
    // The system rounds this up to its tick.
    const itimerval slice{{0, 500}, {0, 500}};
    setitimer(ITIMER_PROF, &slice, nullptr);
  }
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler() {
    const itimerval never{};
    setitimer(ITIMER_PROF, &never, nullptr);
    std::signal(SIGPROF, SIG_IGN);
  }

  static inline std::array<std::uint64_t, 1 << 16> addresses;
  static inline std::atomic<std::size_t> count;
};

}  // namespace

Watched sample_job(const BoundJob& bound, const WatchRequest& request, const std::function<void()>& restore) {
  const Stopwatch clock;
  const auto run_for = [&](const Stopwatch& since, double seconds) {
    restore();
    for (const std::uint32_t index : bound.job.sequence) {
      bound.run(bound.job.launches[index]);
      if (since.seconds() > seconds) return false;
    }
    return true;
  };
  // The first launches compile.
  enter_stage(Stage::launch);
  run_for(clock, 4 * request.seconds);
  {
    const Sampler sampler;
    const Stopwatch sampling;
    enter_stage(Stage::launch);
    while (run_for(sampling, request.seconds)) continue;
  }

  enter_stage(Stage::inspect);
  // Each line lasts up to the next address. Line 0 is code of no line, or the end.
  std::map<std::uint64_t, Location> lines;
  std::set<std::string> kernels;
  for (const LaunchSpec& spec : bound.job.launches) {
    if (spec.kernel.empty() || !kernels.insert(spec.kernel).second) continue;
    for (const Json& row : line_table(bound.target, bound.with_arguments(spec)).value("rows", Json::array()))
      lines[row.at("address").get<std::uint64_t>()] = {row.value("file", ""), row.value("line", 0)};
  }
  std::map<std::pair<std::string, int>, std::uint64_t> counts;
  for (const std::uint64_t address :
       std::span(Sampler::addresses).first(std::min(Sampler::count.load(), Sampler::addresses.size()))) {
    const auto next = lines.upper_bound(address);
    if (next == lines.begin()) continue;
    if (const Location& at = std::prev(next)->second; at.line != 0) ++counts[{at.file, at.line}];
  }
  Watched seen;
  for (const auto& [line, samples] : counts) seen.samples.push_back({{line.first, line.second}, samples});
  return seen;
}

}  // namespace kl::worker
