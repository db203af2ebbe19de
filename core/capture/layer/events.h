#pragma once

#include "core/capture/layer/driver.h"

namespace kl::layer {

/// Whether the layer may wait for the program's commands. It may not while they could be waiting for the
/// program, through a user event, or while the driver is calling the program back.
bool may_wait();

/// The program was given `stand_in` in place of `event`, and will be told that event's type and times.
void disguise(cl_event stand_in, cl_event event);

void intercept_events(cl_icd_dispatch& table);

}  // namespace kl::layer
