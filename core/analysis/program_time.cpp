#include "core/analysis/program_time.h"

#include <algorithm>

namespace kl {
namespace {

/// With fewer, the waits between them are too short in all to bound anything.
constexpr std::uint64_t least_commands_for_overhead = 100;

}  // namespace

bool moves_data(Activity activity) {
  return activity != Activity::kernel && activity != Activity::build && activity != Activity::capture;
}

ProgramTime::ProgramTime(const Capture& capture) {
  for (const CapturedWork& work : capture.work) {
    if (work.activity != Activity::kernel && !moves_data(work.activity)) continue;
    Total& total = work.activity == Activity::kernel ? kernels : copies;
    total.count += work.count;
    total.bytes += work.bytes;
    total.time_ns += work.time_ns;
  }
  if (copies.time_ns > kernels.time_ns) bound = Bound::copies;
  if (kernels.count + copies.count >= least_commands_for_overhead &&
      capture.launch_overhead_ns > std::max(kernels.time_ns, copies.time_ns))
    bound = Bound::launches;
}

double elapsed_ns(const Capture& capture, Activity activity) {
  double total = 0;
  double counted_until = 0;
  for (const CapturedSpan& span : capture.spans) {
    const double end = span.start_ns + span.time_ns;
    if (capture.work[span.work].activity != activity || end <= counted_until) continue;
    total += end - std::max(span.start_ns, counted_until);
    counted_until = end;
  }
  return total;
}

double KernelChange::speed() const {
  if (before->time_ns <= 0 || after->time_ns <= 0 || before->count == 0) return 0;
  return before->time_ns / static_cast<double>(before->count) * static_cast<double>(after->count) /
         after->time_ns;
}

std::vector<KernelChange> kernel_changes(const Capture& before, const Capture& after) {
  std::vector<KernelChange> changes;
  for (const CapturedWork& old : before.work) {
    const CapturedWork* match = nullptr;
    for (const CapturedWork& now : after.work) {
      const bool is_same =
          old.activity == Activity::kernel && now.kernel == old.kernel && now.program == old.program;
      if (is_same && (match == nullptr || now.device == old.device)) match = &now;
    }
    if (match != nullptr) changes.push_back({&old, match});
  }
  return changes;
}

}  // namespace kl
