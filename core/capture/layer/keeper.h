#pragma once

#include "core/capture/layer/candidate.h"
#include "core/capture/layer/launch.h"
#include "core/capture/layer/queues.h"

namespace kl::layer {

/// Makes a launch that the candidate has claimed, and captures it. The program's call returns once the kernel
/// has ended, except where waiting could hang the program: the reads are then only enqueued around it.
cl_int launch_and_capture(Candidate& candidate, Queue& queue, const Launch& launch,
                          const Arguments& arguments, cl_event* event);

/// Stores those of the latter kind whose reads have ended.
void finish_deferred_captures();

}  // namespace kl::layer
