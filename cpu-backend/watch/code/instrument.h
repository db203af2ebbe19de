#pragma once

#include "cpu-backend/watch/code/draft.h"

namespace kl::cpu::watch {

/// Sends every access through a hook, and adds the tests that the draft's use needs.
void instrument(Draft& draft);

/// Reports each change of line, for a trace.
void announce_lines(Draft& draft);

/// Has the work-item functions read the port.
void bind_work_item(Draft& draft);

}  // namespace kl::cpu::watch
