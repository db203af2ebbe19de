#pragma once

namespace kl::worker {

/// Serves the lab on stdin and stdout until either closes, then ends every server. Loads no driver.
int run_agent();

}  // namespace kl::worker
