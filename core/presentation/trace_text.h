#pragma once

#include <string>
#include <vector>

#include "core/model/findings.h"

/// A trace in words, and the state of its work-item at any step.
namespace kl {

/// "tiled: work-item (3, 5) of transpose_tiled, launch 2 of 30".
std::string trace_title(const Trace& trace);

/// The line, with the file's name where that is not the kernel's.
std::string step_place(const Trace& trace, const TraceStep& step);

/// "sum ← 3.5, i = 2": what the step wrote, then what it read.
std::string describe_step(const TraceStep& step);

/// The private variables of the step's function as it leaves them, in the order of their first use. `written`
/// marks those that this step wrote.
std::vector<TraceValue> variables_at(const Trace& trace, std::size_t step);

/// Local memory as of the last barrier, with what the work-item has seen or written there since.
std::vector<TraceValue> local_memory_at(const Trace& trace, std::size_t step);

inline constexpr const char* trace_cut_note = "The work-item goes on, but the trace has reached its limit.";

}  // namespace kl
