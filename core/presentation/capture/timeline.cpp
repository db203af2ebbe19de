#include "core/presentation/capture/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/program_time.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// A sampled span stands for commands before it, which were at most this far apart if they came in a run.
constexpr double longest_pause_ns = 200'000;

const std::vector<std::string> activity_labels{"Kernels", "Copies", "Builds", "Capturing"};

std::size_t activity_row(Activity activity) {
  return activity == Activity::kernel ? 0 : moves_data(activity) ? 1 : activity == Activity::build ? 2 : 3;
}

}  // namespace

std::vector<TimelineRow> timeline(const Capture& capture, TimelineRows rows, double from_ns, double to_ns,
                                  std::size_t slices) {
  const std::vector<std::string>& labels = rows == TimelineRows::by_lane ? capture.lanes : activity_labels;
  // For each row and slice, the share that each work takes.
  std::vector<std::vector<std::map<std::size_t, double>>> shares(labels.size());
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> last_end;
  const auto count = static_cast<double>(slices);
  const double scale = count / std::max(1.0, to_ns - from_ns);
  for (const CapturedSpan& span : capture.spans) {
    auto& row =
        shares[rows == TimelineRows::by_lane ? span.lane : activity_row(capture.work[span.work].activity)];
    row.resize(slices);
    const double end = span.start_ns + std::max(1.0, span.time_ns);
    const double others = std::max(1U, span.weight) - 1;
    const double earliest = span.start_ns - others * (span.time_ns + longest_pause_ns);
    const double previous_end = std::exchange(last_end[{span.lane, span.work}], end);
    const double start = std::min(
        span.start_ns, previous_end > earliest ? previous_end : span.start_ns - others * span.time_ns);
    const double density = std::min(1.0, (others + 1) * std::max(1.0, span.time_ns) / (end - start));
    const double left = std::clamp((start - from_ns) * scale, 0.0, count);
    const double right = std::clamp((end - from_ns) * scale, 0.0, count);
    for (auto slice = static_cast<std::size_t>(left); left < right && static_cast<double>(slice) < right;
         ++slice) {
      const auto edge = static_cast<double>(slice);
      row[slice][span.work] += density * (std::min(right, edge + 1) - std::max(left, edge));
    }
  }
  std::vector<TimelineRow> result;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (shares[i].empty()) continue;
    TimelineRow& row = result.emplace_back(TimelineRow{labels[i]});
    for (const std::map<std::size_t, double>& parts : shares[i]) {
      TimelineRow::Slice& slice = row.slices.emplace_back();
      for (const auto& [work, share] : parts) {
        slice.busy = std::min(1.0, slice.busy + share);
        if (!slice.work || share > parts.at(*slice.work)) slice.work = work;
      }
    }
  }
  return result;
}

std::string timeline_text(const Capture& capture, std::size_t slices) {
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text;
  for (const TimelineRow& row : timeline(capture, TimelineRows::by_activity, 0, capture.wall_ns, slices)) {
    text += fmt::format("{:<10}│", row.label);
    for (const TimelineRow::Slice& slice : row.slices)
      text += slice.work ? blocks.at(std::lround(slice.busy * (blocks.size() - 1))) : " ";
    text += "│\n";
  }
  return text + fmt::format("{:<10}0{:>{}}", "", format_time(capture.wall_ns), slices + 1);
}

}  // namespace kl
