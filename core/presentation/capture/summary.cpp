#include "core/presentation/capture/summary.h"

#include <fmt/format.h>

#include <set>

#include "core/analysis/program_time.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// Kernels after this many share one colour.
constexpr std::size_t coloured_kernels = 6;
/// Two runs of a program differ by this much with no edit at all.
constexpr double least_change = 0.05;

std::string each(double ns, std::uint64_t count) {
  return count > 0 && ns > 0 ? format_time(ns / static_cast<double>(count)) : "";
}

std::string share_of(double part, double whole) {
  return format_percent(whole > 0 ? part / whole : 0);
}

std::vector<std::string> devices_of(const Capture& capture) {
  std::set<std::string> names;
  for (const CapturedWork& work : capture.work) {
    if (work.activity == Activity::kernel) names.insert(work.device);
  }
  return {names.begin(), names.end()};
}

std::string describe_bound(const Capture& capture, const ProgramTime& time) {
  const std::uint64_t commands = time.kernels.count + time.copies.count;
  if (time.bound == ProgramTime::Bound::launches) {
    return fmt::format(
        "It is bound by launch overhead rather than by kernels: its {} ran for {} each, and the device "
        "waited {} "
        "between them. Fewer and larger launches would gain more than faster kernels.",
        count_of(commands, "command"), each(time.device_ns(), commands),
        each(capture.launch_overhead_ns, commands));
  }
  if (time.bound == ProgramTime::Bound::copies) {
    return fmt::format(
        "It is bound by copies rather than by kernels: moving {} took {}, and the kernels {}. Keeping data "
        "on the "
        "device would gain more than faster kernels.",
        format_bytes(time.copies.bytes), format_time(time.copies.time_ns), format_time(time.kernels.time_ns));
  }
  return fmt::format("Kernels took {} of that, and {} alone {}.",
                     share_of(time.kernels.time_ns, time.device_ns()), capture.work.front().name,
                     share_of(capture.work.front().time_ns, time.device_ns()));
}

std::string describe_speed(double speed) {
  if (speed <= 0) return "";
  if (std::abs(speed - 1) < least_change) return "about the same";
  return speed > 1 ? format_ratio(speed) + " faster" : format_ratio(1 / speed) + " slower";
}

}  // namespace

std::string work_label(const CapturedWork& work) {
  constexpr std::array labels{"",         "Uploads", "Downloads", "Copies and fills",
                              "Mappings", "Builds",  "Capturing"};
  return work.activity == Activity::kernel ? work.name : labels.at(static_cast<std::size_t>(work.activity));
}

Colour work_colour(const Capture& capture, std::size_t work) {
  const Activity activity = capture.work.at(work).activity;
  if (activity == Activity::kernel)
    return work < coloured_kernels ? palette_colour(work) : Colour{0x8c6d31, 0xbd9e6b};
  if (moves_data(activity)) return {0x444444, 0xdddddd};
  return activity == Activity::build ? Colour{0x999999, 0x8a8a8a} : Colour{0xcccccc, 0x555555};
}

std::vector<std::string> capture_conclusions(const Capture& capture) {
  const ProgramTime time(capture);
  if (time.kernels.count == 0) return {"The program launched no kernel."};
  if (time.device_ns() == 0) return {"No command ended with a time from the driver."};
  const double own_ns = std::max(0.0, capture.wall_ns - elapsed_ns(capture, Activity::capture));
  const double building_ns = elapsed_ns(capture, Activity::build);
  std::vector<std::string> sentences{
      fmt::format("The program ran for {}, with {} of device time on {}{}.", format_time(own_ns),
                  format_time(time.device_ns()), listed(devices_of(capture)),
                  time.device_ns() > capture.wall_ns ? ", in commands that overlap" : ""),
      describe_bound(capture, time)};
  if (building_ns > time.device_ns() + capture.launch_overhead_ns)
    sentences.push_back(
        fmt::format("Building kernels took longer than running them: {}.", format_time(building_ns)));
  return sentences;
}

Table capture_table(const Capture& capture, std::size_t most_kernels) {
  const ProgramTime time(capture);
  const bool has_devices = devices_of(capture).size() > 1;
  Table table{{{"Kernel"},
               {"Device"},
               {"Share", true},
               {"Time", true},
               {"Count", true},
               {"Each", true},
               {"Data", true},
               {"Build", true},
               {"Experiment"}}};
  Total rest;
  bool has_estimates = false;
  for (std::size_t i = 0; i < capture.work.size(); ++i) {
    const CapturedWork& work = capture.work[i];
    const bool is_kernel = work.activity == Activity::kernel;
    if (is_kernel && i >= most_kernels && !work.has_experiment()) {
      ++rest.count;
      rest.time_ns += work.time_ns;
      continue;
    }
    const bool is_on_device = is_kernel || moves_data(work.activity);
    const double share = is_on_device && time.device_ns() > 0 ? work.time_ns / time.device_ns() : 0;
    const Tone tone = is_kernel ? Tone::plain : Tone::muted;
    const Colour colour = work_colour(capture, i);
    has_estimates |= work.estimated;
    table.rows.push_back({{work_label(work), tone, colour},
                          {has_devices ? work.device : "", tone},
                          {is_on_device ? format_percent(share) : "", tone,
                           is_on_device ? std::optional(colour) : std::nullopt, share},
                          {(work.estimated ? "~" : "") + describe_time(work.time_ns), tone},
                          {work.activity != Activity::capture ? format_count(work.count) : "", tone},
                          {work.activity != Activity::capture ? each(work.time_ns, work.count) : "", tone},
                          {work.bytes > 0 ? format_bytes(work.bytes) : "", tone},
                          {describe_time(work.build_ns), tone},
                          work.has_experiment() ? Entry{work.name + "/"}
                                                : Entry{work.obstacle.empty() ? "" : "none", Tone::warning}});
    if (!work.obstacle.empty())
      table.notes.push_back(work.name + " has no experiment: " + work.obstacle + ".");
  }
  if (rest.count > 0)
    table.notes.push_back(fmt::format("{} took {} more.", count_of(rest.count, "other kernel"),
                                      share_of(rest.time_ns, time.device_ns())));
  if (has_estimates)
    table.notes.emplace_back(
        "~ Estimated from a sample, since timing every short command would slow the program.");
  return table;
}

std::vector<std::string> replay_conclusions(const Capture& before, const Capture& after) {
  const double old_ns = ProgramTime(before).device_ns();
  const double new_ns = ProgramTime(after).device_ns();
  if (old_ns == 0 || new_ns == 0) return {"One of the runs has no device time to compare."};
  std::vector<std::string> sentences{fmt::format("Device time went from {} to {}: {}.", format_time(old_ns),
                                                 format_time(new_ns), describe_speed(old_ns / new_ns))};
  double old_unedited_ns = 0;
  double new_unedited_ns = 0;
  for (const KernelChange& change : kernel_changes(before, after)) {
    if (change.after->edited_count > 0 || change.speed() == 0) continue;
    old_unedited_ns += change.after->time_ns * change.speed();
    new_unedited_ns += change.after->time_ns;
  }
  if (devices_of(before) != devices_of(after)) {
    sentences.push_back(fmt::format("The capture ran on {}, and this run on {}.", listed(devices_of(before)),
                                    listed(devices_of(after))));
  } else if (std::ranges::count(after.work, 0U, &CapturedWork::edited_count) == std::ssize(after.work)) {
    sentences.emplace_back("No launch ran an edit, so that is how much two runs differ.");
  } else if (new_unedited_ns > least_change * new_ns) {
    sentences.push_back(fmt::format("Each figure is of one run. Kernels that were not edited came out {}.",
                                    describe_speed(old_unedited_ns / new_unedited_ns)));
  }
  if (const auto old = ProgramTime(before).kernels.count, now = ProgramTime(after).kernels.count;
      old != now) {
    sentences.push_back(
        fmt::format("The runs differ in their launches, {} against {}, so go by the change for each launch.",
                    format_count(old), format_count(now)));
  }
  return sentences;
}

Table replay_table(const Capture& before, const Capture& after) {
  Table table{
      {{"Kernel"}, {"Launches", true}, {"Edited", true}, {"Before", true}, {"After", true}, {"Each launch"}}};
  for (const KernelChange& change : kernel_changes(before, after)) {
    const CapturedWork& now = *change.after;
    if (now.edited_count == 0 && !change.before->has_experiment()) continue;
    table.add_plain_row({change.before->name, format_count(now.count),
                         now.edited_count > 0 ? format_count(now.edited_count) : "",
                         describe_time(change.before->time_ns), describe_time(now.time_ns),
                         describe_speed(change.speed())});
  }
  return table;
}

}  // namespace kl
