#pragma once

#include "core/capture/layer/timing.h"

namespace kl::layer {

struct Queue {
  std::atomic<cl_device_id> device = nullptr;
  bool hides_profiling = false;  ///< The layer turned it on, and the program must not see that.
  std::vector<cl_queue_properties> properties;  ///< As the program gave them.
  std::array<std::atomic<Meter*>, static_cast<std::size_t>(Activity::map) + 1> transfers{};
  QueueClock clock;
};

Queue& queue_state(cl_command_queue handle);
std::string name_of(cl_device_id device);

/// Gives every queue profiling.
void intercept_queues(cl_icd_dispatch& table);

}  // namespace kl::layer
