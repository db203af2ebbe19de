#pragma once

#include "core/capture/layer/launch.h"
#include "core/capture/layer/queues.h"

namespace kl::layer {

/// The user's edit of a kernel, in a program of its own. The program's own is still built, so what it caches
/// is its own, and it serves the launches that the edit does not fit.
class StandIn {
public:
  /// Null unless the lab has an edit of that kernel.
  static StandIn* find(const journal::Subject& original, cl_command_queue queue);

  StandIn(const journal::Replacement& replacement, journal::Subject subject, cl_context context,
          cl_device_id device);

  /// Returns whether it took the launch's place.
  bool launch(Queue& queue, Launch launch, const Arguments& arguments, cl_event* event);

private:
  void build();
  void set_arguments(const Arguments& arguments) const;
  std::vector<size_t> edited_global(const Launch& launch) const;

  const journal::Replacement& replacement_;
  cl_context context_;
  cl_device_id device_;
  Meter meter_;
  std::mutex mutex_;
  bool has_tried_build_ = false;
  bool has_complained_ = false;
  HeldKernel kernel_;
};

}  // namespace kl::layer
