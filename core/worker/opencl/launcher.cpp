#include "core/worker/opencl/launcher.h"

#include "core/support/stopwatch.h"
#include "core/worker/opencl/errors.h"
#include "core/worker/opencl/launch_costs.h"
#include "core/worker/opencl/watch.h"

namespace kl::worker {
namespace {

cl::NDRange range_of(const std::vector<std::uint64_t>& extents) {
  if (extents.empty()) return cl::NullRange;
  if (extents.size() == 1) return {extents[0]};
  return extents.size() == 2 ? cl::NDRange(extents[0], extents[1])
                             : cl::NDRange(extents[0], extents[1], extents[2]);
}

double duration_ns(const cl::Event& event) {
  if (const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); status < 0)
    throw cl::Error(status, "the launch");
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  return static_cast<double>(
      static_cast<std::int64_t>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() - start));
}

}  // namespace

KernelLauncher::KernelLauncher(const Target& target, Kernels& kernels, const Job& job,
                               const DeviceStorage& storage, std::function<void(const Timing&)> launched)
    : target_(target), kernels_(kernels), job_(job), storage_(storage), launched_(std::move(launched)) {
  enter_stage(Stage::arguments);
  for (const LaunchSpec& spec : job.launches) {
    if (!spec.kernel.empty()) set_arguments(spec);
  }
}

void KernelLauncher::set_arguments(const LaunchSpec& spec) {
  if (std::exchange(current_[spec.kernel], &spec) == &spec) return;
  cl::Kernel& kernel = kernels_.at(spec.kernel);
  storage_.expose_shared_memory(kernel);
  for (cl_uint i = 0; i < spec.args.size(); ++i) {
    const ArgumentSpec& argument = spec.args[i];
    try {
      switch (argument.kind) {
        case ArgumentSpec::Kind::buffer:
          storage_.set_argument(kernel, i, argument.number, argument.offset);
          break;
        case ArgumentSpec::Kind::null:
          kernel.setArg(i, cl::Buffer());
          break;
        case ArgumentSpec::Kind::value:
          kernel.setArg(i, argument.bytes.size(), storage_.with_pointers_moved(argument.bytes).data());
          break;
        case ArgumentSpec::Kind::local:
          kernel.setArg(i, cl::Local(argument.number));
          break;
        case ArgumentSpec::Kind::sampler: {
          cl::Sampler& sampler = samplers_[{argument.normalized, argument.addressing, argument.filter}];
          if (sampler() == nullptr)
            sampler = cl::Sampler(target_.context, argument.normalized, argument.addressing, argument.filter);
          kernel.setArg(i, sampler);
        }
      }
    } catch (const cl::Error& error) {
      throw protocol::Failed(failure_of(error, "the argument '" + argument.name + "' of " + spec.kernel));
    }
  }
}

void KernelLauncher::enqueue_kernel(const cl::CommandQueue& queue, const LaunchSpec& spec, cl::Event* event) {
  queue.enqueueNDRangeKernel(kernels_.at(spec.kernel), range_of(spec.offset), range_of(spec.global),
                             range_of(spec.local), nullptr, event);
}

cl::Event KernelLauncher::enqueue(const LaunchSpec& spec) {
  if (spec.kernel.empty()) return storage_.enqueue_copy(spec.args.at(0).number, spec.args.at(1).number);
  set_arguments(spec);
  cl::Event event;
  try {
    enqueue_kernel(target_.queue, spec, &event);
  } catch (const cl::Error& error) {
    throw protocol::Failed(failure_of(error, spec.kernel));
  }
  return event;
}

Timing KernelLauncher::launch() {
  std::vector<cl::Event> events;
  events.reserve(job_.sequence.size());
  const Stopwatch watch;
  for (const std::uint32_t index : job_.sequence) events.push_back(enqueue(job_.launches.at(index)));
  target_.queue.finish();
  Timing timing{.wall_ns = watch.nanoseconds()};
  for (const cl::Event& event : events) timing.kernel_ns += duration_ns(event);
  if (launched_) std::exchange(launched_, {})(timing);
  return timing;
}

Watched KernelLauncher::watch(const WatchRequest& request, const std::function<void()>& restore) {
  const BoundJob bound{target_, job_,
                       [&](const LaunchSpec& spec) -> const cl::Kernel& {
                         set_arguments(spec);
                         return kernels_.at(spec.kernel);
                       },
                       [&](const LaunchSpec& spec) { enqueue(spec).wait(); }};
  if (request.use != WatchRequest::Use::sample) return watch_job(bound, request);
  Watched sampled = sample_job(bound, request, restore);
  if (launched_) std::exchange(launched_, {})({});
  return sampled;
}

LaunchCosts KernelLauncher::costs() {
  const auto first =
      std::ranges::find_if(job_.launches, [](const LaunchSpec& spec) { return !spec.kernel.empty(); });
  if (first == job_.launches.end()) return {};
  set_arguments(*first);
  return measure_launch_costs(target_, [&](const cl::CommandQueue& queue, cl::Event* event) {
    enqueue_kernel(queue, *first, event);
  });
}

}  // namespace kl::worker
