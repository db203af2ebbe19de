#pragma once

#include "cpu-backend/watch/code/subject.h"

namespace kl::cpu::watch {

/// Sends every access through a hook, and adds the tests that the subject's use needs.
void instrument(Subject& subject);

/// Reports each change of line, for a trace.
void announce_lines(Subject& subject);

/// Has the work-item functions read the port.
void bind_work_item(Subject& subject);

}  // namespace kl::cpu::watch
