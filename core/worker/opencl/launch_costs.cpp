#include "core/worker/opencl/launch_costs.h"

#include "core/support/stopwatch.h"
#include "core/worker/backend/backend.h"

namespace kl::worker {
namespace {

/// Each figure is the median of as many tries as fit in this time, and of at least three.
constexpr double figure_seconds = 0.03;

double middle(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The median time of `action`, after one discarded try.
double time_ns(const std::function<void()>& action) {
  constexpr std::size_t fewest = 3;
  constexpr std::size_t most = 1000;
  enter_stage(Stage::launch);
  action();
  std::vector<double> times;
  for (const Stopwatch total;
       times.size() < fewest || (times.size() < most && total.seconds() < figure_seconds);) {
    const Stopwatch watch;
    action();
    times.push_back(watch.nanoseconds());
  }
  return middle(times);
}

void measure_round_trip(const Target& target, const Enqueue& enqueue, LaunchCosts& costs) {
  std::vector<cl::Event> events;
  std::vector<double> enqueues;
  costs.round_trip_ns = time_ns([&] {
    cl::Event& event = events.emplace_back();
    const Stopwatch watch;
    enqueue(target.queue, &event);
    enqueues.push_back(watch.nanoseconds());
    target.queue.finish();
  });
  costs.enqueue_ns = middle(enqueues);
  const auto between = [&](cl_profiling_info from, cl_profiling_info to) {
    std::vector<double> spans;
    for (const cl::Event& event : events) {
      cl_ulong start = 0;
      cl_ulong end = 0;
      event.getProfilingInfo(from, &start);
      event.getProfilingInfo(to, &end);
      spans.push_back(end > start ? static_cast<double>(end - start) : 0);
    }
    return middle(spans);
  };
  costs.queued_to_submitted_ns = between(CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT);
  costs.submitted_to_started_ns = between(CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START);
  costs.started_to_ended_ns = between(CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END);
}

/// Without profiling or events, as an application that cares about the rate would launch.
void measure_rates(const Target& target, const Enqueue& enqueue, LaunchCosts& costs) {
  constexpr double longest_batch_ns = 0.2e9;
  std::vector<cl::CommandQueue> queues;
  for (const int queue_count : {1, 2, 4}) {
    while (std::ssize(queues) < queue_count) queues.emplace_back(target.context, target.device);
    for (const int batch : {1, 10, 100, 1000}) {
      if (batch > 1 && costs.started_to_ended_ns * batch * queue_count > longest_batch_ns) break;
      const double ns = time_ns([&] {
        for (int i = 0; i < batch; ++i) {
          for (const cl::CommandQueue& queue : queues) enqueue(queue, nullptr);
        }
        for (const cl::CommandQueue& queue : queues) queue.flush();
        for (const cl::CommandQueue& queue : queues) queue.finish();
      });
      costs.rates.push_back({batch, queue_count, batch * queue_count * 1e9 / ns});
    }
  }
}

void measure_transfers(const Target& target, LaunchCosts& costs) {
  const std::uint64_t largest = std::min<std::uint64_t>(64 << 20, target.description.max_allocation_bytes);
  std::string host(largest, 'x');
  const cl::Buffer buffer(target.context, CL_MEM_READ_WRITE, largest);
  for (std::uint64_t bytes = 1024; bytes <= largest; bytes *= 16) {
    costs.uploads.push_back({bytes, time_ns([&] {
                               target.queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, host.data());
                               target.queue.finish();
                             })});
    costs.downloads.push_back(
        {bytes, time_ns([&] { target.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, host.data()); })});
  }
}

}  // namespace

LaunchCosts measure_launch_costs(const Target& target, const Enqueue& enqueue) {
  LaunchCosts costs;
  measure_round_trip(target, enqueue, costs);
  measure_rates(target, enqueue, costs);
  measure_transfers(target, costs);
  return costs;
}

}  // namespace kl::worker
