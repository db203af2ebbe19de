#pragma once

#include "app/report/report.h"

namespace kl::report {

/// Runs a request from a program without Qt. Where the format has charts, kernel-lab-gui does it, with no
/// display. Without that program the request is done here, and stderr says what was left out. False if it
/// failed and has said why.
bool run_with_helper(const Request& request);

}  // namespace kl::report
