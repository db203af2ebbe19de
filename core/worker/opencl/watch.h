#pragma once

#include <functional>

#include "core/model/job.h"
#include "core/model/watch.h"
#include "core/worker/opencl/target.h"

/// The built-in driver's extension cl_kl_watch (docs/watching.md), over a job's launches.
namespace kl::worker {

/// A job that is bound to its program and buffers.
struct BoundJob {
  const Target& target;
  const Job& job;
  std::function<const cl::Kernel&(const LaunchSpec&)> with_arguments;
  std::function<void(const LaunchSpec&)> run;  ///< Unwatched, to its end.
};

/// Every kernel gets a share of the time. A launch that is not watched to its end runs again in the ordinary
/// way, if later ones need its results and nothing says that it is unsafe or too slow.
Watched watch_job(const BoundJob& bound, const WatchRequest& request);

/// Runs the job over and over, and notes on which lines the threads are.
Watched sample_job(const BoundJob& bound, const WatchRequest& request, const std::function<void()>& restore);

}  // namespace kl::worker
